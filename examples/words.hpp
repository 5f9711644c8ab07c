// Reads the words of text files.
#pragma once

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

/// A file is UTF-8, or UTF-16 with a byte-order mark. std::filesystem::path converts, and throws at what is neither.
inline std::u16string decoded(const std::string& bytes) {
  const bool is_low_first = bytes.starts_with("\xFF\xFE");
  if (!is_low_first && !bytes.starts_with("\xFE\xFF"))
    return std::filesystem::path(std::u8string(bytes.begin(), bytes.end())).u16string();
  std::u16string text;
  const auto byte_at = [&](std::size_t at) { return static_cast<unsigned char>(bytes.at(at)); };
  for (std::size_t at = 0; at < bytes.size(); at += 2)
    text +=
        static_cast<char16_t>(is_low_first ? byte_at(at + 1) << 8 | byte_at(at) : byte_at(at) << 8 | byte_at(at + 1));
  return text;
}

/// Spaces and punctuation, with those that word processors put in, and the byte-order mark.
inline bool ends_a_word(char16_t unit) {
  if (unit < 0x80) return std::isalnum(unit) == 0;
  return unit < 0xC0 || (unit >= 0x2000 && unit < 0x2070) || (unit >= 0x3000 && unit < 0x3004) || unit == 0xFEFF;
}

inline std::u8string words_of(const std::string& name) {
  std::ifstream file(name, std::ios::binary);
  if (!file || std::filesystem::is_directory(name)) throw std::runtime_error("cannot read " + name);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  try {
    std::u16string text = decoded(bytes);
    // UTF-16 without its mark is valid UTF-8, with a null after each letter.
    if (text.find(u'\0') != std::u16string::npos) throw std::runtime_error("a null");
    std::ranges::replace_if(text, ends_a_word, u' ');
    return std::filesystem::path(text).u8string();
  } catch (const std::exception&) {
    throw std::runtime_error(name + " is neither UTF-8, nor UTF-16 with a byte-order mark; save it as UTF-8");
  }
}

/// Unicode has "é" as one character, and as "e" with a combining accent. A text that has both would count such a word
/// as two, and the standard library cannot normalise it.
inline void refuse_mixed_accents(const std::u16string& text) {
  const auto is_joined = [](char16_t unit) { return unit >= 0xC0 && unit < 0x180; };
  const auto is_apart = [](char16_t letter, char16_t accent) {
    return letter < 0x80 && accent >= 0x300 && accent < 0x330;
  };
  if (std::ranges::any_of(text, is_joined) && std::ranges::adjacent_find(text, is_apart) != text.end())
    throw std::runtime_error("the files store accents in two ways; convert them with `uconv -x any-nfc`");
}

/// In UTF-8, with spaces before and after each word.
inline std::vector<char> read_words(const std::vector<std::string>& names) {
  std::vector<char> text{' '};
  for (const std::string& name : names) {
    const std::u8string words = words_of(name);
    text.insert(text.end(), words.begin(), words.end());
    text.push_back(' ');
  }
  if (text.size() > std::numeric_limits<int>::max()) throw std::runtime_error("the files hold more than 2 GiB");
  refuse_mixed_accents(decoded({text.begin(), text.end()}));
  return text;
}
