// SPDX-License-Identifier: GPL-2.0-only
#include "system/terminal.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

#define NCURSES_NOMACROS
#include <curses.h>

namespace pagetune {

bool output_is_terminal() {
    return isatty(STDOUT_FILENO) != 0;
}

void Progress::show(std::string_view text) {
    if (isatty(STDERR_FILENO) != 0 && (shown_ || !text.empty()))
        std::fprintf(stderr, "\r%s\x1b[K", std::string(cut_to_width(printable(text), 79)).c_str());
    shown_ = !text.empty();
}

Screen::Screen() {
    if (newterm(nullptr, stdout, stdin) == nullptr)
        throw Error(Exit::failed, "this terminal's type is unknown",
                    "Set TERM, or pipe the output to get plain text.");
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, true);
}

Screen::~Screen() {
    endwin();
}

std::size_t Screen::columns() const {
    return getmaxx(stdscr);
}

std::size_t Screen::rows() const {
    return getmaxy(stdscr);
}

void Screen::draw(const std::vector<std::string>& lines) {
    erase();
    for (std::size_t row = 0; row < std::min(lines.size(), rows()); row++) {
        const bool heading = lines[row].starts_with('\t');
        auto text = lines[row].substr(heading ? 1 : 0);
        text.resize(columns(), ' ');
        attrset(heading ? A_REVERSE : A_NORMAL);
        mvaddstr(static_cast<int>(row), 0, text.c_str());
    }
    refresh();
}

int Screen::read_key(std::chrono::milliseconds patience) {
    timeout(static_cast<int>(std::clamp<long>(patience.count(), 0, 1000)));
    // Without a terminal to read from, getch() would return at once.
    if (isatty(STDIN_FILENO) == 0)
        napms(static_cast<int>(std::clamp<long>(patience.count(), 0, 200)));
    switch (const int key = getch()) {
    case KEY_UP:
        return up;
    case KEY_DOWN:
        return down;
    case KEY_PPAGE:
        return page_up;
    case KEY_NPAGE:
        return page_down;
    default:
        return key;
    }
}

}  // namespace pagetune
