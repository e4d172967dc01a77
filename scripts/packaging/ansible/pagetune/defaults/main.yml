# The profile, as a file on the controller. It has no default.
# pagetune_profile: files/low-latency.toml

# The two package files on the controller. Leave them empty to install from your own repository.
pagetune_debs: []
pagetune_rpms: []

# apt, dnf or zypper. Empty means the host's own.
pagetune_package_manager: ""

# Whether applying may interrupt isolated CPUs on a running machine. At boot it always may.
pagetune_force: false

pagetune_metrics: false
