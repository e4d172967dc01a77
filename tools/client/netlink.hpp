// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The generic netlink socket to the module.
#include "client/module.hpp"

struct nl_sock;

namespace pagetune {

// The socket is close-on-exec, and the module's temporary state ends with it.
class Netlink : public Module {
public:
    Netlink();

    Attributes call(const Request& request) override;
    std::vector<Attributes> dump(const Request& request) override;

    void subscribe(const char* group);
    // Waits for a while. Gives nothing when the kernel had to drop notifications.
    std::optional<std::vector<Attributes>> notifications(int timeout_ms);

private:
    Answer exchange(const Request& request, int flags);
    bool receive(Answer& answer);

    std::unique_ptr<nl_sock, void (*)(nl_sock*)> socket_;
    int family_ = 0;
};

// Looks in sysfs, because a failed look-up of the family would spawn modprobe.
bool module_loaded();
// Differs each time that the module is loaded, and is 0 while it is not.
std::uint64_t module_identity();

}  // namespace pagetune
