package shop;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The pool of connections, and a little over JDBC. */
final class Database {

  interface Work<A, R> {
    R apply(A argument) throws SQLException;
  }

  private static final HikariDataSource POOL = new HikariDataSource();

  static {
    var env = System.getenv();
    POOL.setJdbcUrl(
      "jdbc:postgresql://%s:%s/%s".formatted(
        env.get("PGHOST"),
        env.get("PGPORT"),
        env.get("PGDATABASE")
      )
    );
    POOL.setUsername(env.get("PGUSER"));
    POOL.setPassword(env.get("PGPASSWORD"));
    POOL.addDataSourceProperty("sslmode", env.getOrDefault("PGSSLMODE", "prefer"));
    // An instance that hangs must not keep a seat locked.
    POOL.addDataSourceProperty("options", "-c idle_in_transaction_session_timeout=20s");
    POOL.setConnectionTimeout(10_000);
  }

  private Database() {}

  static <R> R connected(Work<Connection, R> work) throws SQLException {
    try (Connection db = POOL.getConnection()) {
      return work.apply(db);
    }
  }

  /** The pool rolls back whatever is not committed. */
  static <R> R transaction(Work<Connection, R> work) throws SQLException {
    try (Connection db = POOL.getConnection()) {
      db.setAutoCommit(false);
      R result = work.apply(db);
      db.commit();
      return result;
    }
  }

  static <R> List<R> query(Connection db, String sql, Work<ResultSet, R> reader, Object... values)
    throws SQLException {
    try (PreparedStatement statement = db.prepareStatement(sql)) {
      bind(statement, values);
      List<R> results = new ArrayList<>();
      for (ResultSet row = statement.executeQuery(); row.next(); ) {
        results.add(reader.apply(row));
      }
      return results;
    }
  }

  static int update(Connection db, String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = db.prepareStatement(sql)) {
      bind(statement, values);
      return statement.executeUpdate();
    }
  }

  static int update(String sql, Object... values) throws SQLException {
    return connected(db -> update(db, sql, values));
  }

  private static void bind(PreparedStatement statement, Object... values) throws SQLException {
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
  }
}
