// SPDX-License-Identifier: GPL-2.0-only
#include "client/message.hpp"

#include <fmt/core.h>
#include <linux/pagetune.h>
#include <netlink/genl/genl.h>

#include <algorithm>
#include <cstring>

namespace pagetune {
namespace {

using ByteSpan = std::span<const std::uint8_t>;

// Within what a netlink socket may send by default.
constexpr std::size_t largest_request = std::size_t{200} << 10;

Error malformed() {
    return {Exit::failed, "the module sent a malformed reply",
            "Check that the module and the command are of one version."};
}

template <typename Value>
Value load(ByteSpan bytes) {
    if (bytes.size() < sizeof(Value))
        throw malformed();
    Value value;
    std::memcpy(&value, bytes.data(), sizeof(value));
    return value;
}

ByteSpan after(ByteSpan bytes, std::size_t length) {
    return bytes.subspan(std::min<std::size_t>(NLMSG_ALIGN(length), bytes.size()));
}

void check_room(bool fits) {
    if (!fits)
        throw Error(Exit::usage, "the request is too large", "Use fewer or shorter lists.");
}

Error refusal(int code, const std::string& text) {
    const std::string cause = text.empty() ? std::strerror(code) : text;
    switch (code) {
    case EINVAL:
    case ERANGE:
        return {Exit::usage, cause, "Correct the value; --help gives the rules.", code};
    case ENODEV:
        return {Exit::usage, cause, "Run pagetune show to see the nodes, zones and CPUs.", code};
    case EOPNOTSUPP:
        return {Exit::unavailable, cause, "Run pagetune features to see what works here.", code};
    case ENOENT:
    case ESHUTDOWN:
        return module_not_loaded();
    case EPERM:
        return {Exit::failed, cause, "Run it as root, outside any container.", code};
    case ECANCELED:
        return {Exit::failed, cause, "Add --force if that is acceptable.", code};
    case E2BIG:
        return {Exit::failed, cause,
                "Lower high, name only large zones such as Normal, or add --allow-large (in a "
                "profile, allow_large = true).",
                code};
    case EBUSY:
        return {Exit::failed, cause, "Try again when that has finished.", code};
    case EOWNERDEAD:
        return {Exit::failed, cause, "Somebody took over with pagetune reset. Start again.", code};
    case ESTALE:
        return {Exit::failed, cause, "No page counts as zeroed any more. Start again.", code};
    case ECONNABORTED:
        return {Exit::failed, cause, "Run it again to finish.", code};
    default:
        return {Exit::failed, cause, "See the kernel log, and try again.", code};
    }
}

// NLMSG_ERROR and NLMSG_DONE both start with a status, and may end with its explanation.
void check_status(const nlmsghdr& header, ByteSpan payload) {
    const int status = load<int>(payload);
    if (status >= 0)
        return;
    auto rest = after(payload, sizeof(status));
    if (header.nlmsg_type == NLMSG_ERROR)
        rest =
            after(rest, (header.nlmsg_flags & NLM_F_CAPPED) != 0 ? sizeof(nlmsghdr)
                                                                 : load<nlmsghdr>(rest).nlmsg_len);
    throw refusal(-std::max(status, -4095), Attributes(rest).text(NLMSGERR_ATTR_MSG));
}

}  // namespace

Error module_not_loaded() {
    return {Exit::unavailable, "the pagetune module is not loaded",
            "Load it with modprobe pagetune, or insmod pagetune.ko.", ENOENT};
}

bool is_module_gone(const Error& error) {
    return error.status == Exit::unavailable && (error.code == ENOENT || error.code == ENOEXEC);
}

bool unless_busy(const std::function<void()>& ask) {
    try {
        ask();
        return true;
    } catch (const Error& error) {
        if (error.code != EBUSY)
            throw;
        return false;
    }
}

Attributes::Attributes(ByteSpan stream) : stream_(stream.begin(), stream.end()) {}

std::vector<ByteSpan> Attributes::payloads(int type) const {
    std::vector<ByteSpan> found;
    int left = static_cast<int>(stream_.size());
    for (const auto* attribute = reinterpret_cast<const nlattr*>(stream_.data());
         nla_ok(attribute, left) != 0; attribute = nla_next(attribute, &left))
        if (nla_type(attribute) == type)
            found.emplace_back(static_cast<const std::uint8_t*>(nla_data(attribute)),
                               static_cast<std::size_t>(nla_len(attribute)));
    return found;
}

bool Attributes::has(int type) const {
    return !payloads(type).empty();
}

ByteSpan Attributes::bytes(int type) const {
    const auto found = payloads(type);
    return found.empty() ? ByteSpan() : found.back();
}

std::optional<std::uint32_t> Attributes::find_u32(int type) const {
    const auto payload = bytes(type);
    return payload.empty() ? std::nullopt : std::optional(load<std::uint32_t>(payload));
}

std::uint32_t Attributes::u32(int type) const {
    return find_u32(type).value_or(0);
}

std::uint64_t Attributes::u64(int type) const {
    const auto payload = bytes(type);
    return payload.empty() ? 0 : load<std::uint64_t>(payload);
}

std::optional<std::string> Attributes::find_text(int type) const {
    const auto payload = bytes(type);
    if (payload.empty())
        return std::nullopt;
    return std::string(payload.begin(), std::ranges::find(payload, 0));
}

std::string Attributes::text(int type) const {
    return find_text(type).value_or("");
}

std::vector<Attributes> Attributes::nests(int type) const {
    const auto found = payloads(type);
    return {found.begin(), found.end()};
}

std::vector<std::uint64_t> Attributes::u64s(int type) const {
    std::vector<std::uint64_t> values;
    for (const auto payload : payloads(type))
        values.push_back(load<std::uint64_t>(payload));
    return values;
}

std::vector<std::string> Attributes::texts(int type) const {
    std::vector<std::string> values;
    for (const auto payload : payloads(type))
        values.emplace_back(payload.begin(), std::ranges::find(payload, 0));
    return values;
}

Request::Request(int command) : message_(nlmsg_alloc_size(largest_request), nlmsg_free) {
    if (!message_)
        throw std::bad_alloc();
    genlmsg_put(message(), NL_AUTO_PORT, NL_AUTO_SEQ, 0, 0, 0, static_cast<std::uint8_t>(command),
                PAGETUNE_FAMILY_VERSION);
}

int Request::command() const {
    return genlmsg_hdr(nlmsg_hdr(message()))->cmd;
}

Request& Request::needs(pagetune_lease lease) {
    lease_ = lease;
    return *this;
}

Request& Request::flag(int type, bool present) {
    check_room(!present || nla_put_flag(message(), type) == 0);
    return *this;
}

Request& Request::u32(int type, std::uint32_t value) {
    check_room(nla_put_u32(message(), type, value) == 0);
    return *this;
}

Request& Request::u64(int type, std::uint64_t value) {
    check_room(nla_put_u64(message(), type, value) == 0);
    return *this;
}

Request& Request::text(int type, const std::string& value) {
    check_room(value.size() <= PAGETUNE_MAX_LIST_LENGTH &&
               nla_put_string(message(), type, value.c_str()) == 0);
    return *this;
}

Request& Request::nest(int type, const std::function<void()>& fill) {
    auto* start = nla_nest_start(message(), type | NLA_F_NESTED);
    check_room(start != nullptr);
    fill();
    check_room(nla_nest_end(message(), start) == 0);
    return *this;
}

void add_to_answer(Answer& answer, ByteSpan datagram) {
    while (!datagram.empty()) {
        const auto header = load<nlmsghdr>(datagram);
        if (header.nlmsg_len < sizeof(header) || header.nlmsg_len > datagram.size())
            throw malformed();
        const auto payload = after(datagram.first(header.nlmsg_len), sizeof(header));
        datagram = after(datagram, header.nlmsg_len);

        if (header.nlmsg_seq != answer.sequence)
            continue;
        answer.inconsistent |= (header.nlmsg_flags & NLM_F_DUMP_INTR) != 0;
        if (header.nlmsg_type == NLMSG_ERROR || header.nlmsg_type == NLMSG_DONE) {
            check_status(header, payload);
            answer.complete = true;
        } else if (header.nlmsg_type >= NLMSG_MIN_TYPE) {
            answer.replies.emplace_back(after(payload, GENL_HDRLEN));
        }
    }
}

}  // namespace pagetune
