- name: Read the installed versions
  ansible.builtin.command:
    argv: [dpkg-query, --show, "--showformat=${db:Status-Status} ${Package}_${Version}_${Architecture}.deb\\n",
           pagetune, pagetune-dkms, pagetune-tests]
  register: pagetune_installed
  changed_when: false
  failed_when: false
  check_mode: false

- name: Note what is missing
  ansible.builtin.set_fact:
    pagetune_missing: "{{ pagetune_installed.stdout_lines | select('match', 'installed pagetune(-dkms)?_') | list | length < 2 }}"

- name: Install from the repository
  ansible.builtin.apt:
    name: [pagetune, pagetune-dkms]
  when: not pagetune_debs

- name: Copy the package files
  ansible.builtin.copy:
    src: "{{ item }}"
    dest: /var/cache/apt/archives/
    mode: "0644"
  loop: "{{ pagetune_debs }}"
  when: "'installed ' + item | basename not in pagetune_installed.stdout_lines"

# pagetune-tests depends on pagetune, whose file's name sorts after it.
- name: Install the package files
  ansible.builtin.apt:
    deb: /var/cache/apt/archives/{{ item | basename }}
  loop: "{{ pagetune_debs | sort(reverse=true) }}"
  when:
    - "'installed ' + item | basename not in pagetune_installed.stdout_lines"
    - not ansible_check_mode
