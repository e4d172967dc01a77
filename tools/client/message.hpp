// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Builds requests and takes answers apart, with what libnl leaves out: the kernel's own error
// text and errno, and the status at the end of a dump. Nothing here touches a socket.
#include <linux/pagetune.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"

struct nl_msg;

namespace pagetune {

using Bytes = std::vector<std::uint8_t>;

// A copy of a message's attributes, or of a nest's.
class Attributes {
public:
    explicit Attributes(std::span<const std::uint8_t> stream);

    [[nodiscard]] bool has(int type) const;
    // The plain forms give zero or empty text for a missing attribute.
    [[nodiscard]] std::uint32_t u32(int type) const;
    [[nodiscard]] std::uint64_t u64(int type) const;
    [[nodiscard]] std::string text(int type) const;
    [[nodiscard]] std::optional<std::uint32_t> find_u32(int type) const;
    [[nodiscard]] std::optional<std::string> find_text(int type) const;
    [[nodiscard]] std::span<const std::uint8_t> bytes(int type) const;
    // Every attribute of one type, in order.
    [[nodiscard]] std::vector<Attributes> nests(int type) const;
    [[nodiscard]] std::vector<std::uint64_t> u64s(int type) const;
    [[nodiscard]] std::vector<std::string> texts(int type) const;

private:
    [[nodiscard]] std::vector<std::span<const std::uint8_t>> payloads(int type) const;

    Bytes stream_;
};

class Request {
public:
    explicit Request(int command);

    // The lease whose holder can make the module refuse it. That is not sent.
    Request& needs(pagetune_lease lease);
    Request& flag(int type, bool present = true);
    Request& u32(int type, std::uint32_t value);
    Request& u64(int type, std::uint64_t value);
    Request& text(int type, const std::string& value);
    Request& nest(int type, const std::function<void()>& fill);

    [[nodiscard]] int command() const;
    [[nodiscard]] nl_msg* message() const { return message_.get(); }
    [[nodiscard]] std::optional<pagetune_lease> lease() const { return lease_; }

private:
    std::unique_ptr<nl_msg, void (*)(nl_msg*)> message_;
    std::optional<pagetune_lease> lease_;
};

// What has arrived of one answer.
struct Answer {
    std::uint32_t sequence = 0;  // the request's; notifications have 0
    std::vector<Attributes> replies;
    bool complete = false;
    bool inconsistent = false;  // things changed during the dump
};

// Adds one datagram to the answer, and throws if it holds a refusal. What is left of the
// answers to earlier requests is dropped.
void add_to_answer(Answer& answer, std::span<const std::uint8_t> datagram);

Error module_not_loaded();
// Whether the module was not there, is of another release, or went while it was being asked.
bool is_module_gone(const Error& error);

// Returns false if the module refused with EBUSY.
bool unless_busy(const std::function<void()>& ask);

}  // namespace pagetune
