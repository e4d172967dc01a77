- hosts: localhost
  connection: local
  gather_facts: false
  roles:
    - role: pagetune
      pagetune_profile: /root/profile.toml
      pagetune_debs: "{{ query('fileglob', '/root/*.deb') }}"
      pagetune_metrics: true
