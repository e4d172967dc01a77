- hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - ansible.builtin.import_role:
        name: pagetune
        tasks_from: install
      vars:
        pagetune_rpms: "{{ query('fileglob', '/root/pagetune*.rpm') }}"
