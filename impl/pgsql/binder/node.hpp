#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace boost::json {
class value;
}

namespace lastseat::impl::pgsql {

// A refusal with no better name. ParsedSql replaces it with a quotation.
inline constexpr std::string_view unnamed_construct = "this SQL";

// One node of libpg_query's parse tree. A missing field is an empty node, as in the parser.
class Node {
 public:
  Node() = default;
  Node(const boost::json::value* value, std::size_t outer_offset);

  explicit operator bool() const { return value_ != nullptr; }
  // Empty where the parent's field already fixes the type.
  std::string_view type() const { return type_; }
  std::size_t offset() const { return offset_; }

  Node operator[](std::string_view field) const;
  // The elements of an array or a List.
  std::vector<Node> items() const;
  std::string text() const;
  std::vector<std::string> texts() const;
  std::int64_t number() const;

  // Refuses the node if it has any field but these, so that no clause is ever silently ignored.
  void allow(std::initializer_list<std::string_view> fields) const;
  [[noreturn]] void refuse(const std::string& construct) const;
  [[noreturn]] void refuse() const;

 private:
  const boost::json::value* value_ = nullptr;
  std::string_view type_;
  std::size_t offset_ = 0;
};

}  // namespace lastseat::impl::pgsql
