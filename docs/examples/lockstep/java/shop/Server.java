package shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParseException;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** A ticket shop on the JDK's HTTP server and PostgreSQL. Its bug is in Booking.java. */
final class Server {

  record Request(String path, Headers headers, String body) {
    int id() {
      return Integer.parseInt(path.replaceAll("\\D", ""));
    }

    String header(String name) {
      return Objects.toString(headers.getFirst(name), "");
    }
  }

  record Reply(int status, Map<String, ?> body) {
    static Reply refusal(int status, String code) {
      return new Reply(status, Map.of("error", code));
    }
  }

  interface Route {
    Reply answer(Request request) throws Exception;
  }

  private Server() {}

  public static void main(String[] args) throws IOException, SQLException {
    Database.connected(db -> db.isValid(10));
    // Or else each reply's body waits for its head to be acknowledged.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    int port = Integer.parseInt(System.getenv("PORT"));
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
    server.createContext("/", Server::serve);
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();

    int period = Integer.parseInt(System.getenv().getOrDefault("RECONCILE_SECONDS", "30"));
    Executors.newSingleThreadScheduledExecutor().scheduleWithFixedDelay(
      Payments::reconcile,
      period,
      period,
      TimeUnit.SECONDS
    );
  }

  private static void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      var request = new Request(
        exchange.getRequestURI().getPath(),
        exchange.getRequestHeaders(),
        body
      );
      Reply reply = answer(exchange.getRequestMethod(), request);
      byte[] json = Routes.GSON.toJson(reply.body).getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(reply.status, json.length);
      exchange.getResponseBody().write(json);
    }
  }

  private static Reply answer(String method, Request request) {
    Route route = Routes.ALL.get(method + " " + request.path.replaceFirst("\\d{1,9}", "ID"));
    try {
      return route == null ? Reply.refusal(404, "not_found") : route.answer(request);
    } catch (Exception e) {
      // PostgreSQL's classes 22 and 23 are bad values and broken constraints.
      String state = e instanceof SQLException sql ? String.valueOf(sql.getSQLState()) : "";
      if (e instanceof JsonParseException || state.matches("2[23]...")) {
        return Reply.refusal(400, "bad_request");
      }
      System.err.println(method + " " + request.path + ": " + e);
      return Reply.refusal(503, "unavailable");
    }
  }
}
