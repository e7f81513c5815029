#include "base/text_input.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <iconv.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "base/error.hpp"

namespace bench {
namespace {

constexpr size_t kChunk = size_t{1} << 16;

size_t hand_over(std::string_view from, size_t& position, char* buffer, size_t size) {
  const size_t count = from.copy(buffer, size, position);
  position += count;
  return count;
}

// Bytes that are not packed pass through as they are.
class Unpacker {
 public:
  Unpacker(ByteSource source, std::string origin)
      : source_(std::move(source)), origin_(std::move(origin)) {
    for (const auto support :
         {archive_read_support_filter_gzip, archive_read_support_filter_zstd,
          archive_read_support_filter_xz, archive_read_support_filter_bzip2,
          archive_read_support_format_zip_streamable, archive_read_support_format_tar,
          archive_read_support_format_empty, archive_read_support_format_raw}) {
      support(archive_.get());
    }
    check(archive_read_open(archive_.get(), this, nullptr, supply, nullptr));
    is_open_ = next_file();
  }
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;

  size_t read(char* buffer, size_t size) {
    if (!is_open_) return 0;
    const auto count = static_cast<size_t>(check(archive_read_data(archive_.get(), buffer, size)));
    is_open_ = count > 0;
    if (!is_open_ && next_file())
      fail("'{}' holds several files. Unpack it, and name the file or the folder.", origin_);
    return count;
  }

 private:
  // An exception must not pass through the library, so check() throws it afterwards.
  static la_ssize_t supply(archive* /*reader*/, void* self, const void** bytes) {
    auto& unpacker = *static_cast<Unpacker*>(self);
    try {
      *bytes = unpacker.packed_.data();
      return static_cast<la_ssize_t>(
          unpacker.source_(unpacker.packed_.data(), unpacker.packed_.size()));
    } catch (...) {
      unpacker.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  la_ssize_t check(la_ssize_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status >= 0) return status;
    const char* detail = archive_error_string(archive_.get());
    fail("'{}' is a packed file that is cut short or damaged ({}). Copy or record it again.",
         origin_, detail != nullptr ? detail : "it ends early");
  }

  bool next_file() {
    while (true) {
      archive_entry* entry = nullptr;
      // A warning is about the entry's name, which is of no use here.
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status != ARCHIVE_WARN && check(status) == ARCHIVE_EOF) return false;
      const char* name = archive_entry_pathname(entry);
      // Finder adds such an entry for each file that it zips.
      const bool is_metadata = name != nullptr && Path(name).filename().string().starts_with("._");
      if (archive_entry_filetype(entry) == AE_IFREG && !is_metadata) return true;
    }
  }

  ByteSource source_;
  std::string origin_;
  std::vector<char> packed_ = std::vector<char>(kChunk);
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  std::exception_ptr failure_;
  bool is_open_ = false;
};

class FromUtf16 {
 public:
  // It takes the order of the bytes from their mark.
  explicit FromUtf16(ByteSource source)
      : source_(std::move(source)),
        converter_(::iconv_open("UTF-8//IGNORE", "UTF-16"), ::iconv_close) {}

  size_t operator()(char* buffer, size_t size) {
    while (position_ == text_.size()) {
      const size_t kept = raw_.size();
      raw_.resize(kept + kChunk);
      raw_.resize(kept + source_(&raw_[kept], kChunk));
      if (raw_.size() == kept) return 0;
      text_.resize(2 * raw_.size());
      char* from = raw_.data();
      char* to = text_.data();
      size_t unread = raw_.size();
      size_t room = text_.size();
      // It stops before a character that the chunk cuts in two.
      ::iconv(converter_.get(), &from, &unread, &to, &room);
      raw_.erase(0, raw_.size() - unread);
      text_.resize(text_.size() - room);
      position_ = 0;
    }
    return hand_over(text_, position_, buffer, size);
  }

 private:
  ByteSource source_;
  std::shared_ptr<void> converter_;
  std::string raw_;
  std::string text_;
  size_t position_ = 0;
};

}  // namespace

ByteSource open_bytes(const Path& path) {
  const auto file = std::make_shared<Descriptor>(path == "-" ? Descriptor(::dup(STDIN_FILENO))
                                                             : open_for_reading(path));
  return [file, path](char* buffer, size_t size) {
    return read_some(file->get(), buffer, size, path);
  };
}

ByteSource bytes_of(std::string_view content) {
  return [content, position = size_t{0}](char* buffer, size_t size) mutable {
    return hand_over(content, position, buffer, size);
  };
}

std::string look_ahead(ByteSource& source, size_t size) {
  std::string ahead(size, '\0');
  size_t filled = 0;
  for (size_t count = 1; count > 0 && filled < size; filled += count) {
    count = source(&ahead[filled], size - filled);
  }
  ahead.resize(filled);
  source = [ahead, rest = std::move(source), position = size_t{0}](char* buffer,
                                                                   size_t room) mutable {
    return position < ahead.size() ? hand_over(ahead, position, buffer, room) : rest(buffer, room);
  };
  return ahead;
}

ByteSource decoded(ByteSource source, const std::string& origin) {
  source = [unpacker = std::make_shared<Unpacker>(std::move(source), origin)](
               char* buffer, size_t size) { return unpacker->read(buffer, size); };
  if (const std::string mark = look_ahead(source, 2); mark == "\xff\xfe" || mark == "\xfe\xff")
    source = FromUtf16(std::move(source));
  if (std::string mark = look_ahead(source, 3); mark == "\xef\xbb\xbf") source(mark.data(), 3);
  return source;
}

std::string read_text_file(const Path& path, size_t most_mib) {
  return read_all(decoded(open_bytes(path), path.string()), path.string(), most_mib);
}

std::string read_all(const ByteSource& source, const std::string& origin, size_t most_mib) {
  std::string text;
  std::vector<char> buffer(kChunk);
  while (const size_t count = source(buffer.data(), buffer.size())) {
    text.append(buffer.data(), count);
    if (text.size() > most_mib << 20)
      fail(
          "'{}' holds more than {} MiB of text, which is too large for a file of its kind. Is it "
          "the right one?",
          origin, most_mib);
  }
  return text;
}

}  // namespace bench
