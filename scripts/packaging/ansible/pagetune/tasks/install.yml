- name: Find the package manager
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", pkg_mgr]
  when: not pagetune_package_manager

- name: Install with it
  ansible.builtin.include_tasks: install-{{ formats[manager] }}.yml
  vars:
    manager: "{{ pagetune_package_manager or ansible_facts.pkg_mgr }}"
    formats: {apt: deb, dnf: rpm, dnf5: rpm, yum: rpm, zypper: rpm}
