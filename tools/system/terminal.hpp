// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace pagetune {

bool output_is_terminal();

// One line on standard error that rewrites itself and then goes. Only on a terminal.
class Progress {
public:
    Progress() = default;
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { show(""); }

    void show(std::string_view text);

private:
    bool shown_ = false;
};

// The whole terminal, through ncurses.
class Screen {
public:
    // Keys that are not characters.
    enum Key { none = -1, up = -2, down = -3, page_up = -4, page_down = -5 };

    Screen();
    Screen(const Screen&) = delete;
    Screen& operator=(const Screen&) = delete;
    ~Screen();

    [[nodiscard]] std::size_t columns() const;
    [[nodiscard]] std::size_t rows() const;

    // A line that starts with a tab is a heading.
    void draw(const std::vector<std::string>& lines);

    // Also returns when the terminal is resized.
    int read_key(std::chrono::milliseconds patience);
};

}  // namespace pagetune
