- name: Write the profile, if this machine would accept it
  ansible.builtin.copy:
    src: "{{ pagetune_profile }}"
    dest: /etc/pagetune/profile.toml
    mode: "0644"
    validate: pagetune profile apply --dry-run --force %s

# Check mode has not written the file, so there the profile goes through standard input.
- name: Make the machine match the profile
  ansible.builtin.command:
    argv: >-
      {{ ['pagetune', 'profile', 'apply', '--json']
         + (['--force'] if pagetune_force | bool else [])
         + (['--dry-run', '/dev/stdin'] if ansible_check_mode else ['/etc/pagetune/profile.toml']) }}
    stdin: "{{ lookup('ansible.builtin.file', pagetune_profile) if ansible_check_mode else omit }}"
  register: pagetune_applied
  changed_when: pagetune_applied.rc == 0 and (pagetune_applied.stdout | from_json).changed
  check_mode: false
  when: not ansible_check_mode or (pagetune_sysfs.stat.exists and not pagetune_missing)
