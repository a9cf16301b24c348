#include "impl/adapters/postgres_values.hpp"

#include <cstdint>
#include <stdexcept>
#include <string_view>

#include <boost/endian/conversion.hpp>
#include <fmt/core.h>

#include "impl/ports/time_text.hpp"
#include "impl/wire/text.hpp"

namespace lastseat::impl::live {

namespace {

// From pg_type.dat.
namespace oid {
constexpr Oid unknown = 0, boolean = 16, name = 19, int8 = 20, int2 = 21, int4 = 23, text = 25,
              bpchar = 1042, varchar = 1043, timestamp = 1114, timestamptz = 1184, interval = 1186,
              numeric = 1700, nothing = 2278, uuid = 2950;
}  // namespace oid

constexpr Instant postgres_epoch = std::chrono::sys_days(std::chrono::year(2000) / 1 / 1);

struct ParameterEncoder {
  using Encoded = std::pair<Oid, std::string>;

  Encoded operator()(std::monostate) const { return {oid::unknown, ""}; }
  Encoded operator()(bool value) const { return {oid::boolean, value ? "t" : "f"}; }
  Encoded operator()(std::int64_t value) const { return {oid::int8, std::to_string(value)}; }
  Encoded operator()(Instant value) const { return {oid::timestamptz, format_rfc3339(value)}; }
  Encoded operator()(Duration value) const {
    return {oid::interval, std::to_string(value.count()) + " microseconds"};
  }
  Encoded operator()(const std::string& value) const {
    // libpq would cut the text short there.
    if (value.find('\0') != std::string::npos) throw std::invalid_argument("text holds a NUL");
    return {oid::unknown, value};
  }
};

template <class Integer>
std::int64_t big_endian(std::string_view bytes, std::size_t offset = 0) {
  return boost::endian::endian_load<Integer, sizeof(Integer), boost::endian::order::big>(
      reinterpret_cast<const unsigned char*>(bytes.data()) + offset);
}

// sum(bigint) is numeric: a count of digits, a weight, a sign, a scale, then digits in base 10,000.
std::int64_t whole_numeric(std::string_view bytes) {
  const std::int64_t digits = big_endian<std::int16_t>(bytes);
  const std::int64_t weight = big_endian<std::int16_t>(bytes, 2);
  const std::int64_t sign = big_endian<std::uint16_t>(bytes, 4);
  bool fits = digits <= weight + 1 && (sign == 0 || sign == 0x4000);
  std::int64_t value = 0;
  for (std::int64_t index = 0; fits && index <= weight; ++index) {
    const std::int64_t digit = index < digits ? big_endian<std::int16_t>(bytes, 8 + 2 * index) : 0;
    fits = !__builtin_mul_overflow(value, 10'000, &value) &&
           !__builtin_add_overflow(value, digit, &value);
  }
  if (!fits) throw UnsupportedSql("a numeric that is not a 64-bit integer", 0);
  return sign == 0 ? value : -value;
}

std::string uuid_text(std::string_view bytes) {
  std::string text;
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    if (index == 4 || index == 6 || index == 8 || index == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(bytes[index]));
  }
  return text;
}

Value read_cell(Oid type, std::string_view bytes) {
  switch (type) {
    case oid::boolean: return bytes[0] != 0;
    case oid::int2: return big_endian<std::int16_t>(bytes);
    case oid::int4: return big_endian<std::int32_t>(bytes);
    case oid::int8: return big_endian<std::int64_t>(bytes);
    case oid::numeric: return whole_numeric(bytes);
    case oid::name:
    case oid::text:
    case oid::bpchar:
    case oid::varchar:
    case oid::nothing: return std::string(bytes);
    case oid::uuid: return uuid_text(bytes);
    case oid::timestamp:
    case oid::timestamptz: return postgres_epoch + Duration(big_endian<std::int64_t>(bytes));
    case oid::interval:  // Microseconds, days and months.
      return Duration(big_endian<std::int64_t>(bytes)) +
             std::chrono::days(big_endian<std::int32_t>(bytes, 8) +
                               30 * big_endian<std::int32_t>(bytes, 12));
    default: throw UnsupportedSql("a column of the type with OID " + std::to_string(type), 0);
  }
}

}  // namespace

PostgresParameters::PostgresParameters(const std::vector<Value>& values) {
  texts_.reserve(values.size());  // So that the pointers stay valid.
  for (const Value& value : values) {
    auto [type, text] = std::visit(ParameterEncoder(), value);
    types_.push_back(type);
    texts_.push_back(std::move(text));
    pointers_.push_back(value.index() == 0 ? nullptr : texts_.back().c_str());
  }
}

Result read_postgres_result(PGresult* result) {
  Result read;
  const ExecStatusType status = PQresultStatus(result);
  if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
    // libpq's own errors, such as a lost connection, have no SQLSTATE.
    const char* const state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char* const message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    read.failure = {std::string(state != nullptr ? state : sqlstate::connection_failure),
                    message != nullptr ? message : PQresultErrorMessage(result)};
    return read;
  }
  read.affected = parse_digits(PQcmdTuples(result)).value_or(PQntuples(result));
  read.column_count = PQnfields(result);
  read.cells.reserve(read.column_count * PQntuples(result));
  for (int row = 0; row < PQntuples(result); ++row) {
    for (int column = 0; column < PQnfields(result); ++column) {
      const std::string_view bytes(PQgetvalue(result, row, column),
                                   PQgetlength(result, row, column));
      read.cells.push_back(PQgetisnull(result, row, column) != 0
                               ? Value()
                               : read_cell(PQftype(result, column), bytes));
    }
  }
  return read;
}

}  // namespace lastseat::impl::live
