// SPDX-License-Identifier: GPL-2.0-only
#include "parse/report_fields.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "parse/cgroup_fields.hpp"
#include "parse/lines.hpp"

namespace pagetune {
namespace {

constexpr std::size_t longest_task_name = 15;
constexpr std::size_t longest_field = 512;

std::optional<std::uint64_t> number_behind(std::string_view text, std::string_view marker) {
    auto rest = trim(text_after(text, marker).value_or(""));
    const auto number = take_digits(rest);
    return number <= max_pages ? number : std::nullopt;
}

std::string_view up_to_any(std::string_view text, std::string_view ends) {
    return text_before_any(text.substr(0, longest_field), ends);
}

// What stands before the phrase may also hold a prefix that is not known here.
std::string task_before(const Passage& passage, std::string_view rest, std::string_view phrase) {
    const auto end = passage.text.size() - rest.size() - phrase.size();
    const auto start = end > passage.start ? passage.start : 0;
    auto name = trim(passage.text.substr(start, end - start));
    // Only the colon shows that a name on the line before belongs here.
    if (end == passage.start && !name.ends_with(':') && !phrase.starts_with("invoked"))
        return "";
    if (name.starts_with('"'))
        name.remove_prefix(1);
    if (name.ends_with(':'))
        name.remove_suffix(1);
    while (name.size() > longest_task_name && contains(name, " "))
        name = trim(name.substr(name.find(' ')));
    return std::string(name.substr(0, 4 * longest_task_name));
}

// "size 8388608, page order 9, failed to ...", or "allocated 4096 of 8192 bytes" before Linux 5.13.
VmallocRequest vmalloc_request(std::string_view rest) {
    rest.remove_prefix(std::min(rest.find_first_not_of(":, "), rest.size()));
    const auto problem = rest.substr(0, std::min(rest.find("mode:"), longest_field / 4));
    auto size = text_after(problem, "size ");
    size = size ? size : text_after(problem, " of ");
    auto digits = size.value_or(problem);
    return {std::string(problem.substr(0, problem.find_last_not_of(", ") + 1)), take_digits(digits),
            contains(problem, "vm_struct")};
}

// "16781312 failed: Address range restricted to 0xe0800000 - 0xe7800000", or "... use vmalloc=".
VmallocRequest address_request(std::string_view rest) {
    rest = trim(rest);
    VmallocRequest request{.bytes = take_digits(rest), .lacks_addresses = true};
    auto first = text_after(rest, "to 0x").value_or("");
    auto last = text_after(rest, "- 0x").value_or("");
    const auto start = take_digits(first, 16);
    const auto end = take_digits(last, 16);
    if (start && end > start)
        request.range_bytes = end.value_or(0) - *start;
    return request;
}

std::optional<IdList> list_at(std::string_view text) {
    auto list = text.substr(0, std::min(text.find_first_not_of("0123456789,-"), longest_field));
    if (list.ends_with(','))
        list.remove_suffix(1);
    const auto ids = list.empty() ? std::nullopt : parse_id_list(list);
    return ids && ids->size() <= 4096 ? ids : std::nullopt;
}

void read_request(std::string_view text, MemoryReport& report) {
    auto& asked = report.asked;
    const bool of_oom = report.kind != ReportKind::allocation_failure && !report.stall_seconds;
    // A comma shows that the number is whole, and no order but 0 starts with that digit.
    if (auto rest = text_after(text, of_oom ? "order=" : "order:"); rest && !asked.order) {
        report.by_hand |= rest->starts_with("-1,");
        *rest = trim(*rest);
        const auto order = take_digits(*rest);
        if (order && *order < 32 && (!rest->empty() || *order == 0))
            asked.order = static_cast<unsigned>(*order);
    }
    if (auto rest = text_after(text, of_oom ? "gfp_mask=" : "mode:"); rest && !asked.flags) {
        *rest = trim(*rest);
        rest->remove_prefix(rest->starts_with("0x") ? 2 : 0);
        asked.flags = take_digits(*rest, 16);
        if (rest->starts_with('('))
            asked.flag_names = up_to_any(rest->substr(1), ") ");
    }
    if (const auto rest = text_after(text, "nodemask="); rest && !asked.prints_nodemask) {
        asked.prints_nodemask = true;
        asked.nodemask = list_at(*rest);
    }
    if (const auto rest = text_after(text, "mems_allowed="); rest && !asked.mems_allowed)
        asked.mems_allowed = list_at(*rest);
}

// "6.1.0-18" in "Comm: a Not tainted 6.1.0-18 #1".
void read_release(std::string_view text, std::string& release) {
    text = text_after(text, "ainted").value_or("");
    for (auto word = take_word(text); release.empty() && !word.empty(); word = take_word(text))
        if (starts_like(word, "9.9"))
            release = word.substr(0, 64);
}

void read_cma(std::string_view text, CmaRequest& cma) {
    if (!cma.wanted && contains(text, " pages"))
        cma.wanted = number_behind(text, "req-size:");
    if (!cma.error)
        cma.error = number_behind(text, "ret: -");
    if (!cma.total && contains(text, "total pages")) {
        cma.free = number_behind(text, "=>");
        cma.total = number_behind(text, "free of");
    }
}

}  // namespace

std::optional<std::string_view> after_new(const Passage& passage, std::string_view phrase) {
    return text_after(
        passage.text.substr(passage.start - std::min(passage.start, phrase.size() - 1)), phrase);
}

std::optional<MemoryReport> read_heading(const Passage& passage) {
    enum class Form { plain, nameless, vmemmap, vmalloc, addresses, stall };
    struct Heading {
        std::string_view phrase;
        ReportKind kind;
        Form form = Form::plain;
    };
    static constexpr std::array headings = {
        Heading{"page allocation failure:", ReportKind::allocation_failure},
        Heading{"page allocation failure.", ReportKind::allocation_failure},
        Heading{"invoked oom-killer:", ReportKind::oom_kill},
        Heading{"vmemmap alloc failure:", ReportKind::allocation_failure, Form::vmemmap},
        Heading{"vmalloc error:", ReportKind::allocation_failure, Form::vmalloc},
        Heading{"vmalloc: allocation failure", ReportKind::allocation_failure, Form::vmalloc},
        Heading{"vmalloc_node_range for size", ReportKind::allocation_failure, Form::addresses},
        Heading{"vmap allocation for size", ReportKind::allocation_failure, Form::addresses},
        Heading{"page allocation stalls for", ReportKind::memory_dump, Form::stall},
        Heading{"page allocation stall for", ReportKind::memory_dump, Form::stall},
        Heading{"alloc failed, req-size:", ReportKind::cma_failure, Form::nameless},
        Heading{"Show Memory", ReportKind::sysrq, Form::nameless}};
    for (const auto& [phrase, kind, form] : headings) {
        const auto rest = after_new(passage, phrase);
        if (!rest)
            continue;
        MemoryReport report{.kind = kind, .of_vmemmap = form == Form::vmemmap};
        if (form != Form::nameless && form != Form::addresses)
            report.task = task_before(passage, *rest, phrase);
        if (form == Form::vmalloc || form == Form::addresses)
            report.vmalloc =
                form == Form::vmalloc ? vmalloc_request(*rest) : address_request(*rest);
        if (const auto order = number_behind(*rest, "page order "); order && *order < 32)
            report.asked.order = static_cast<unsigned>(*order);
        if (const auto time = number_behind(*rest, ""); time && form == Form::stall)
            report.stall_seconds = contains(rest->substr(0, 16), "ms") ? *time / 1000 : *time;
        return report;
    }
    return std::nullopt;
}

std::optional<Kill> read_kill(const Passage& passage) {
    auto rest = after_new(passage, "Killed process ");
    const bool only_chosen = !rest;
    for (const auto* phrase : {": Kill process ", ": kill process "})
        rest = rest ? rest : after_new(passage, phrase);
    if (!rest)
        return std::nullopt;
    const auto before = passage.text.substr(0, passage.text.size() - rest->size());
    *rest = trim(*rest);
    const auto pid = take_digits(*rest);
    // Programs print such words too.
    if (!pid || !(contains(before, "of memory") || contains(*rest, "total-vm:") ||
                  contains(*rest, "anon-rss:")))
        return std::nullopt;
    const auto name = text_after(*rest, "(").value_or("").substr(0, 4 * longest_task_name);
    const auto line = before.substr(before.size() - std::min<std::size_t>(before.size(), 48));
    return Kill{{*pid, std::string(name.substr(0, std::min(name.find(") "), name.rfind(')'))))},
                contains(line, "cgroup out of memory"),
                only_chosen};
}

std::optional<Victim> read_chosen(const Passage& passage) {
    if (auto rest = after_new(passage, "reaped process ")) {
        const auto pid = take_digits(*rest);
        const auto name = text_after(*rest, "(").value_or("").substr(0, 4 * longest_task_name);
        if (pid && contains(name, "),"))
            return Victim{*pid, std::string(name.substr(0, name.find("),")))};
    }
    const auto rest = after_new(passage, ",task=").value_or("");
    const auto name = rest.substr(0, rest.find(",pid="));
    const auto pid = contains(rest, ",uid") ? number_behind(rest, ",pid=") : std::nullopt;
    if (!pid)
        return std::nullopt;
    return Victim{*pid, std::string(name.substr(0, 4 * longest_task_name))};
}

void read_victims_sizes(const Passage& passage, Victim& victim) {
    for (const auto& [name, size] : {std::pair{"total-vm:", &victim.total_vm},
                                     {"anon-rss:", &victim.anon},
                                     {"file-rss:", &victim.file},
                                     {"shmem-rss:", &victim.shared},
                                     {"pgtables:", &victim.tables}}) {
        auto rest = trim(after_new(passage, name).value_or(""));
        if (const auto kib = take_digits(rest);
            !*size && rest.starts_with("kB") && kib <= max_pages)
            *size = kib;
    }
    auto rest = after_new(passage, "oom_score_adj:").value_or("");
    const bool is_negative = rest.starts_with('-');
    rest.remove_prefix(is_negative ? 1 : 0);
    if (const auto adj = take_digits(rest); adj && *adj <= 1000)
        victim.score_adj = static_cast<int>(*adj) * (is_negative ? -1 : 1);
}

bool read_details(const Passage& passage, MemoryReport& report) {
    if (report.kind == ReportKind::cma_failure) {
        read_cma(passage.text, report.cma);
        return false;
    }
    // These fields have no blanks in them, and the message before may be another report's.
    const auto text = passage.text.substr(passage.start);
    read_request(text, report);
    if (report.release.empty())
        read_release(text, report.release);
    if (!is_oom(report.kind))
        return false;

    const auto overlap = std::min<std::size_t>(passage.start, 32);
    if (read_cgroup_limit(passage.text.substr(passage.start - overlap), overlap, report.cgroup))
        report.kind = ReportKind::cgroup_oom;
    report.asked.is_bound |=
        contains(text, "CONSTRAINT_CPUSET") || contains(text, "CONSTRAINT_MEMORY_POLICY");
    report.is_global |= contains(text, "CONSTRAINT_NONE") || contains(text, "Out of memory: Kill");
    report.kills_group |= after_new(passage, "memory.oom.group").has_value();
    report.nothing_to_kill |= after_new(passage, "no killable processes").has_value();
    report.panicked |= after_new(passage, "panic_on_oom is").has_value() ||
                       after_new(passage, "deadlocked on memory").has_value() ||
                       after_new(passage, "not syncing: Out of memory").has_value();
    if (const auto rest = after_new(passage, "cgroup min protection"))
        report.protected_kib = number_behind(*rest, "").value_or(0);
    return contains(text, ": usage ");
}

bool is_heading_word(std::string_view word) {
    for (const auto* whole :
         {"page", "allocation", "failure:", "failure.", "invoked",
          "oom-killer:", "Mem-Info:", "Mem-info:", "Killed", "process", "memory:"})
        if (word == whole)
            return true;
    for (const auto* name : {"total-vm:", "anon-rss:", "file-rss:", "shmem-rss:", "pgtables:"})
        if (word.starts_with(name))
            return word.ends_with("kB") || word.ends_with("kB,");
    for (const std::string_view name :
         {"mode:0x", "gfp_mask=0x", "order:", "order=", "nodemask=", "mems_allowed="}) {
        if (!word.starts_with(name))
            continue;
        auto rest = word.substr(name.size());
        const bool has_number = take_digits(rest, name.ends_with('x') ? 16 : 10).has_value();
        return (has_number && (rest.empty() || rest == ",")) ||
               (rest.starts_with('(') && contains(rest, ")"));
    }
    return false;
}

}  // namespace pagetune
