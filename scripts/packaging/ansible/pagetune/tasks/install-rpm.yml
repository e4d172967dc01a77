# Through the commands: Ansible's own modules need a collection for zypper, and for dnf the
# bindings of whichever Python it runs on.
- name: Read the installed versions
  ansible.builtin.command:
    argv: [rpm, --query, pagetune, pagetune-dkms, pagetune-tests]
  register: pagetune_installed
  changed_when: false
  failed_when: false
  check_mode: false

- name: Note what is missing
  ansible.builtin.set_fact:
    pagetune_missing: "{{ pagetune_installed.stdout_lines | select('match', 'pagetune(-dkms)?-[0-9]') | list | length < 2 }}"
    pagetune_new_files: []

- name: Note which package files are new
  ansible.builtin.set_fact:
    pagetune_new_files: "{{ pagetune_new_files + [item] }}"
  loop: "{{ pagetune_rpms }}"
  when: item | basename | splitext | first not in pagetune_installed.stdout_lines

- name: Copy the package files
  ansible.builtin.copy:
    src: "{{ item }}"
    dest: /var/cache/pagetune/
    mode: "0644"
  loop: "{{ pagetune_new_files }}"

- name: Install the packages
  ansible.builtin.command:
    argv: "{{ (zypper if manager == 'zypper' else dnf) + (files or ['pagetune', 'pagetune-dkms']) }}"
  vars:
    files: "{{ pagetune_new_files | map('basename') | map('regex_replace', '^', '/var/cache/pagetune/') | list }}"
    dnf: [dnf, --assumeyes, install]
    zypper: [zypper, --non-interactive, install, --allow-unsigned-rpm]
  changed_when: true
  when: pagetune_missing or pagetune_new_files | length > 0

- name: Say that check mode would install them
  ansible.builtin.debug:
    msg: pagetune is not installed
  changed_when: true
  when: ansible_check_mode and pagetune_missing

- name: Remove the package files
  ansible.builtin.file:
    path: /var/cache/pagetune
    state: absent
