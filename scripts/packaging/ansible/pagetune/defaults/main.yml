# The profile, as a file on the controller. It has no default.
# pagetune_profile: files/low-latency.toml

# The two .deb files on the controller. Leave it empty to install from your own apt repository.
pagetune_debs: []

# Whether applying may interrupt isolated CPUs on a running machine. At boot it always may.
pagetune_force: false

pagetune_metrics: false
