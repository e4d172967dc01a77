// SPDX-License-Identifier: GPL-2.0-only
#include "parse/quoted_printable.hpp"

#include <mimetic/codec/qp.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <cstring>
#include <iterator>
#include <map>

#include "base/text.hpp"
#include "parse/pasted.hpp"

namespace pagetune {
namespace {

// What a line's "=" signs say. Of several, the last in this list counts.
enum class Signs {
    none,
    unclear,  // "name=20" or "id=AB"
    broken,   // a soft break, or a plain line that was wrapped there
    wrapped,  // the same, but far from the 76 columns at which encoders break
    encoded,
    plain,  // no encoder writes this
};

struct JoinedLine {
    std::string_view as_written;
    std::string text;  // without its soft breaks and its end
    Signs breaks = Signs::none;
};

std::string_view without_line_end(std::string_view line) {
    line.remove_suffix(line.ends_with('\n') ? 1 : 0);
    line.remove_suffix(line.ends_with('\r') ? 1 : 0);
    return line;
}

// A reply may have quoted the mail without decoding it.
JoinedLine take_joined_line(std::string_view& text) {
    JoinedLine joined{text};
    while (!text.empty()) {
        const auto whole = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
        text.remove_prefix(whole.size());
        const auto line =
            without_line_end(joined.breaks != Signs::none ? without_quote_marks(whole) : whole);
        joined.text += line;
        if (!line.ends_with('='))
            break;
        joined.text.pop_back();
        joined.breaks = std::max(joined.breaks, whole.size() < 50 ? Signs::wrapped : Signs::broken);
    }
    joined.as_written.remove_suffix(text.size());
    return joined;
}

// The kernel writes decimal figures after "=". An encoder writes two digits only for a blank, or
// inside a character of several bytes.
Signs sign_at(std::string_view line, std::size_t at) {
    const auto code = line.substr(at + 1, 2);
    const auto before = line.substr(0, at);
    const auto after = line.substr(at + 1 + code.size());
    if (code.size() < 2 || code.find_first_not_of("0123456789ABCDEF") != std::string_view::npos)
        return Signs::plain;
    if (code == "3D" || (code == "C2" && after.starts_with("=A0")))
        return Signs::encoded;
    if (!to_number(code) || (at >= 3 && line[at - 3] == '='))
        return Signs::unclear;
    if (code != "20" && code != "09")
        return Signs::plain;
    const bool follows_a_name =
        !before.empty() && std::isalpha(static_cast<unsigned char>(before.back())) != 0;
    return after.empty() && !follows_a_name ? Signs::encoded : Signs::unclear;
}

Signs signs_of(const JoinedLine& line) {
    auto signs = line.breaks;
    for (auto at = line.text.find('='); at != std::string::npos && signs != Signs::plain;
         at = line.text.find('=', at + 1))
        signs = std::max(signs, sign_at(line.text, at));
    return signs;
}

using ByteRow [[gnu::vector_size(16)]] = signed char;

// Of each byte of a row, whether a soft break, "=3D", "=C2" or a last "=20" starts there. It reads
// three bytes past the row.
[[gnu::always_inline]] inline ByteRow marks_in_row(const char* start) {
    const auto is = [&](int offset, signed char c) -> ByteRow {
        ByteRow row;
        std::memcpy(&row, start + offset, sizeof(row));
        return row == c;
    };
    return is(0, '=') &
           (is(1, '\n') | is(1, '\r') | (is(1, '3') & is(2, 'D')) | (is(1, 'C') & is(2, '2')) |
            (is(1, '2') & is(2, '0') & (is(3, '\n') | is(3, '\r'))));
}

// Nearly every log has no mark, and is spared the closer look. A search from one "=" to the next
// would take four times as long as all the rest of reading it.
bool may_be_encoded(std::string_view text) {
    constexpr auto row = sizeof(ByteRow);
    ByteRow marks{};
    for (; text.size() >= row + 3; text.remove_prefix(row))
        marks |= marks_in_row(text.data());
    std::array<char, 2 * row + 3> rest{};
    text.copy(rest.data(), text.size());
    marks |= marks_in_row(rest.data()) | marks_in_row(rest.data() + row);
    return std::bit_cast<std::array<char, row>>(marks) != std::array<char, row>{};
}

bool is_encoded(std::string_view text, bool follows_mail) {
    std::map<Signs, std::size_t> lines;
    while (!text.empty())
        lines[signs_of(take_joined_line(text))]++;
    return lines[Signs::encoded] > 0 || (follows_mail && lines[Signs::broken] > 0) ||
           lines[Signs::broken] > lines[Signs::wrapped] + lines[Signs::plain];
}

// mimetic drops the escape character of a colour, and turns a blank at the end into "=".
void append_decoded(JoinedLine& line, std::string& text) {
    remove_terminal_codes(line.text);
    line.text.erase(line.text.find_last_not_of(" \t") + 1);
    mimetic::QP::Decoder().process(line.text.begin(), line.text.end(), std::back_inserter(text));
    text.append(std::ranges::count(line.as_written, '\n'), '\n');
}

}  // namespace

std::size_t length_of_whole_lines(std::string_view text) {
    auto length = text.rfind('\n') + 1;
    while (without_line_end(text.substr(0, length)).ends_with('='))
        length = text.substr(0, length - 1).rfind('\n') + 1;
    return length;
}

void decode_quoted_printable(std::string& lines, bool& is_mail) {
    is_mail = may_be_encoded(lines) && is_encoded(lines, is_mail);
    if (!is_mail)
        return;
    std::string decoded;
    for (std::string_view rest = lines; !rest.empty();) {
        auto line = take_joined_line(rest);
        if (const auto signs = signs_of(line); signs == Signs::none || signs == Signs::plain)
            decoded += line.as_written;
        else
            append_decoded(line, decoded);
    }
    lines = std::move(decoded);
}

}  // namespace pagetune
