#pragma once

#include "connectors/mysql/ddl/table_edit.hpp"

namespace tailrace::mysql::ddl {

/// The column that the server makes of `edit` in a table whose default is `table_collation`.
/// A `conversion`, if not empty, overrides the collation of every column that holds text.
column_model resolve_column(const column_edit& edit, const std::string& table_collation,
                            const std::string& conversion, const statement_context& context);

/// Applies CONVERT TO CHARACTER SET, which widens a TEXT type to hold as many characters as before.
void convert_column(column_model& column, const std::string& collation);

/// Since MySQL 8.0, a TEXT or BLOB type that is given to a column beside CONVERT TO, with no
/// length, takes its size from what the column was. Only the LONG types stay as they are given.
void size_by_former(column_type& type, const column_type& former);

/// Gives such a type the form TEXT(n) or BLOB(n), in which every server leaves it its size.
void size_by_length(column_type& type);

/// Gives the column this default, in the spelling that the server stores where that is certain.
void set_default(column_model& column, const literal& value, const statement_context& context);

/// The size in bytes of a TEXT or BLOB type; 0 for any other.
std::uint64_t large_type_capacity(const column_type& type);

/// A text or bytes literal as it reads in a column of `type`: UTF-8, unless that holds bytes.
std::string text_in_column(const literal& value, const column_type& type);

} // namespace tailrace::mysql::ddl
