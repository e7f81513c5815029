#include "harness/system/accesses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>

#include "base/parsing.hpp"
#include "harness/system/activity.hpp"
#include "harness/system/file_tracer.hpp"

namespace bench {
namespace {

void add_to_log(int log, LogMark mark, const std::string& text) {
  write_all(log, static_cast<char>(mark) + text + '\0');
}

bool begins_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return text.starts_with(start); });
}

bool is_ordinary_file(std::string_view path) {
  return path.starts_with('/') &&
         (!begins_with_any(path, {"/proc/", "/sys/", "/dev/"}) || path.starts_with("/dev/shm/"));
}

bool is_accelerator(const std::string& path) {
  std::error_code ignored;
  return begins_with_any(path,
                         {"/dev/nvidia", "/dev/kfd", "/dev/dri/", "/dev/accel", "/dev/dxg"}) &&
         exists(Path(path), ignored);
}

// Empty for a change of byte code.
Path file_behind(const std::string& text, LogMark mark) {
  std::error_code ignored;
  Path file = weakly_canonical(Path(text), ignored);
  if (file.filename() != "__pycache__" && file.parent_path().filename() != "__pycache__")
    return file;
  const std::string name = file.filename();
  return mark == LogMark::read
             ? file.parent_path().parent_path() / (name.substr(0, name.find('.')) + ".py")
             : Path();
}

bool is_local_socket(const std::string& address) { return begins_with_any(address, {"/", "@"}); }

// Two listeners on one port collide whichever host they name.
std::string listener_of(const std::string& address) {
  return is_local_socket(address) ? address : "port " + address.substr(address.rfind(':') + 1);
}

bool is_listening(const std::string& port) {
  constexpr const char* kListens = "0A";
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream lines(table);
    for (std::string line; std::getline(lines, line);) {
      std::array<std::string, 4> fields;
      std::istringstream(line) >> fields[0] >> fields[1] >> fields[2] >> fields[3];
      if (fields[3] == kListens && fields[1].ends_with(fmt::format(":{:04X}", std::stoi(port))))
        return true;
    }
  }
  return false;
}

// The system's own services, for names and logs, do none of a program's work.
bool is_served_by_another(const std::string& address) {
  std::error_code ignored;
  if (address.starts_with('@')) {
    std::ifstream lines("/proc/net/unix");
    for (std::string line; std::getline(lines, line);) {
      if (line.ends_with(" " + address)) return !address.starts_with("@bench-");
    }
    return false;
  }
  if (address.starts_with('/'))
    return exists(Path(address), ignored) &&
           !begins_with_any(
               weakly_canonical(Path(address), ignored).string(),
               {"/proc/", "/dev/", "/run/systemd/", "/run/nscd/", "/run/dbus/", "/var/lib/sss/"});
  const std::string port = address.substr(address.rfind(':') + 1);
  if (begins_with_any(address, {"127.", "0.0.0.0:", "[::1]", "[::]", "[::ffff:127."}))
    return port != "53" && is_listening(port);
  return port != "53" && port != "0";
}

class FileLogReader {
 public:
  void add(LogMark mark, const std::string& text) {
    has_ended_turns_ = mark == LogMark::held || (has_ended_turns_ && mark != LogMark::ready);
    accesses_.stops += has_ended_turns_ ? 0 : 1;
    if (mark == LogMark::ready) {
      accesses_.stops = 0;
      accesses_.in_use.clear();
      for (auto& connection : connections_) connection.second.is_in_use = false;
    } else if (mark == LogMark::resists_tracing) {
      accesses_.resists_tracing = true;
    } else if (mark == LogMark::unseen) {
      accesses_.reaches_beyond = true;
    } else if (mark == LogMark::listed) {
      accesses_.listed.insert(text);
    } else if (mark == LogMark::bound) {
      accesses_.bound.insert(listener_of(text));
    } else if (mark == LogMark::connected) {
      const size_t space = text.starts_with('/') ? text.size() / 2 : text.find(' ');
      connections_[text.substr(0, space)] = {text.substr(space + 1), true};
    } else if (mark == LogMark::held && connections_.contains(text)) {
      connections_[text].is_in_use = true;
    } else if (mark == LogMark::looked_at && is_accelerator(text)) {
      accesses_.uses_device = true;
    } else if (is_ordinary_file(text)) {
      if (mark == LogMark::looked_at || mark == LogMark::read) add_name(text);
      if (mark != LogMark::looked_at) add_file(mark, text);
    }
  }

  Accesses finish() {
    // The system picks a free one.
    for (const char* any : {"port 0", "@"}) accesses_.bound.erase(any);
    std::map<std::string, bool> are_in_use;
    for (const auto& [socket, connection] : connections_)
      are_in_use[connection.address] |= connection.is_in_use;
    for (const auto& [address, is_in_use] : are_in_use) {
      if (accesses_.bound.contains(listener_of(address)) || !is_served_by_another(address))
        continue;
      accesses_.reaches_beyond = true;
      if (is_in_use) accesses_.servers.insert(address);
    }
    return std::move(accesses_);
  }

 private:
  struct Contact {
    std::string address;
    bool is_in_use;
  };

  void add_name(const std::string& text) {
    if (text.find("/__pycache__") == std::string::npos && names_.insert(text).second)
      accesses_.names.emplace_back(text);
  }

  void add_file(LogMark mark, const std::string& text) {
    const auto [known, is_new] = real_paths_.try_emplace({text, mark});
    if (is_new) known->second = file_behind(text, mark);
    const Path& file = known->second;
    if (file.empty()) return;
    accesses_.in_use.insert(file);
    // A program is noted even where the filter is refused, and shows nothing by itself.
    accesses_.is_traced |= mark != LogMark::run && mark != LogMark::held;
    if (mark == LogMark::run) accesses_.run.insert(file);
    if (mark == LogMark::run || mark == LogMark::read) accesses_.read.insert(file);
    // One that it removed first was there before it.
    if (mark == LogMark::created && !accesses_.changes(file)) accesses_.created.insert(file);
    if (mark == LogMark::written && accesses_.written.insert(file).second)
      accesses_.has_consumed |= accesses_.read.contains(file) && !accesses_.created.contains(file);
    if (mark == LogMark::unique) accesses_.unique.insert(file);
    if (mark == LogMark::appended) accesses_.appended.insert(file);
  }

  Accesses accesses_;
  bool has_ended_turns_ = false;
  std::set<std::string> names_;
  // By socket.
  std::map<std::string, Contact> connections_;
  std::map<std::pair<std::string, LogMark>, Path> real_paths_;
};

}  // namespace

std::set<Path> Accesses::inputs() const {
  std::set<Path> files = read;
  std::erase_if(files, [&](const Path& file) {
    std::error_code ignored;
    return changes(file) || !is_regular_file(file, ignored);
  });
  return files;
}

bool Accesses::would_meet_itself() const {
  const Path temporary = weakly_canonical(temporary_folder());
  const auto is_its_own = [&](const Path& file) {
    // Two runs may both make a folder that stays, and each has a scratch folder of bench's.
    if (std::error_code ignored; created.contains(file) && is_directory(file, ignored)) return true;
    // pytest-benchmark calls `git describe`, which does without the index's lock if that is taken.
    if (file.stem() == "index" && std::ranges::count(file, ".git") > 0) return true;
    if (file.string().starts_with((temporary / "bench-").string()) &&
        !exists(temporary / *file.lexically_relative(temporary).begin()))
      return true;
    return (is_inside(file, temporary) || is_inside(file, "/dev/shm")) &&
           std::ranges::any_of(
               unique, [&](const Path& own) { return own == file || is_inside(file, own); });
  };
  return !std::ranges::all_of(written, is_its_own) || !std::ranges::all_of(appended, is_its_own);
}

void note_end_of_setup(int log) { add_to_log(log, LogMark::ready, ""); }

void note_held_files(pid_t supervisor, int log) {
  std::set<std::string> held;
  for (const pid_t process : descendants_of(supervisor)) {
    std::error_code gone;
    for (std::filesystem::directory_iterator link(fmt::format("/proc/{}/fd", process), gone), end;
         link != end; link.increment(gone))
      held.insert(read_symlink(link->path(), gone));
    std::ifstream maps(fmt::format("/proc/{}/maps", process));
    for (std::string line; std::getline(maps, line);)
      held.insert(line.substr(std::min(line.find('/'), line.size())));
  }
  for (const std::string& name : held) add_to_log(log, LogMark::held, name);
}

Accesses read_file_log(const Path& log) {
  FileLogReader reader;
  for (const std::string& entry : split(read_file(log), '\0')) {
    if (!entry.empty()) reader.add(static_cast<LogMark>(entry[0]), entry.substr(1));
  }
  return reader.finish();
}

}  // namespace bench
