#include <array>
#include <functional>
#include <ostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

#include "impl/adapters/worker.hpp"
#include "impl/http/http_client.hpp"
#include "impl/http/http_server.hpp"

namespace lastseat::impl::live {
namespace {

using namespace std::chrono_literals;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

Task<HttpResponse> echo(HttpRequest request) {
  if (request.path() == "/throw") throw std::logic_error("a bug");
  if (request.path() == "/silent") co_return HttpResponse();
  if (request.path() == "/slow") co_await sleep_for(1h);
  HttpResponse response{.status = 200, .body = request.target + "=" + request.body};
  if (request.path() == "/user") response.body += request.headers.get("X-User-Id");
  if (request.path() == "/method") response.body += request.method;
  co_return response;
}

class Http : public testing::Test {
 protected:
  Http() { server_.start(echo); }

  // Sends the pieces a moment apart, and gives all that comes back until the server hangs up.
  std::string exchange(const std::vector<std::string>& pieces) {
    std::string received;
    Worker worker(loop_);
    loop_.run_until_done(worker.run([&] {
      const int client = socket(AF_INET, SOCK_STREAM, 0);
      const sockaddr_in address{AF_INET, htons(server_.url().port), {htonl(INADDR_LOOPBACK)}};
      ASSERT_EQ(connect(client, reinterpret_cast<const sockaddr*>(&address), sizeof(address)), 0);
      for (const std::string& piece : pieces) {
        send(client, piece.data(), piece.size(), 0);
        std::this_thread::sleep_for(5ms);
      }
      std::array<char, 1024> chunk{};
      for (ssize_t size = 0; (size = read(client, chunk.data(), chunk.size())) > 0;)
        received.append(chunk.data(), size);
      close(client);
    }));
    return received;
  }

  std::vector<HttpResponse> fetch(const std::vector<std::string>& targets,
                                  Duration patience = 1min) {
    HttpClient client(loop_, server_.url());
    std::vector<HttpResponse> responses;
    const auto fetch_all = [&]() -> Task<void> {
      for (const std::string& target : targets) {
        HttpRequest request{"POST", target, {}, "body"};
        HttpResponse response = co_await client.send(std::move(request), patience);
        responses.push_back(std::move(response));
      }
    };
    loop_.run_until_done(fetch_all());
    return responses;
  }

  EventLoop loop_;
  HttpServer server_{loop_,
                     "127.0.0.1",
                     0,
                     {.header_bytes = 200, .body_bytes = 10, .transfer = 400ms, .idle = 400ms}};
};

TEST_F(Http, ARequestMayComeInPiecesOrChunksOrRightBehindAnother) {
  const std::string answers =
      exchange({"POST /a HT", "TP/1.1\r\nContent-Length: 3\r\n\r\nx",
                "yzPOST /b HTTP/1.1\r\nTransfer-Encoding: chunked\r\nConnection: "
                "close\r\n\r\n1\r\np\r\n1\r\nq\r\n0\r\n\r\n"});
  EXPECT_THAT(answers, HasSubstr("\r\n\r\n/a=xyzHTTP/1.1 200 OK"));
  EXPECT_THAT(answers, EndsWith("\r\n\r\n/b=pq"));
}

TEST_F(Http, AClientThatExpectsToContinueIsToldTo) {
  const std::string answers =
      exchange({"POST /a HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n"});
  EXPECT_THAT(answers, StartsWith("HTTP/1.1 100 Continue\r\n\r\n"));
}

TEST_F(Http, AHeadRequestGetsNoBody) {
  EXPECT_THAT(exchange({"HEAD /a HTTP/1.0\r\n\r\n"}), EndsWith("Content-Length: 3\r\n\r\n"));
}

TEST_F(Http, AHeadRequestIsAnsweredAsAGetWouldBe) {
  const std::string answers =
      exchange({"HEAD /method HTTP/1.1\r\n\r\nGET /method HTTP/1.0\r\n\r\n"});
  EXPECT_THAT(answers, HasSubstr("Content-Length: 11\r\n\r\nHTTP/1.1 200 OK"));
  EXPECT_THAT(answers, EndsWith("Content-Length: 11\r\n\r\n/method=GET"));
}

TEST_F(Http, AReplyIsDated) {
  EXPECT_THAT(exchange({"GET /a HTTP/1.0\r\n\r\n"}),
              testing::ContainsRegex(
                  "\r\nDate: [A-Z][a-z]{2}, [0-9]{2} [A-Z][a-z]{2} [0-9]{4} [0-9:]{8} GMT\r\n"));
}

TEST_F(Http, ATrailerIsNotAHeader) {
  EXPECT_THAT(
      exchange({"POST /user HTTP/1.1\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
                "1\r\np\r\n0\r\nX-User-Id: ann\r\n\r\n"}),
      EndsWith("\r\n\r\n/user=p"));
}

TEST_F(Http, TheLastChunkMayComeAByteAtATime) {
  EXPECT_THAT(
      exchange({"POST /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n", "0",
                "\r", "\n", "\r", "\n"}),
      EndsWith("\r\n\r\n/a="));
}

struct Framing {
  const char* name;
  const char* head;

  friend std::ostream& operator<<(std::ostream& out, const Framing& framing) {
    return out << framing.name;
  }
};

class HttpFraming : public Http, public testing::WithParamInterface<Framing> {};

TEST_P(HttpFraming, ThatIsUnknownIsRefusedAndItsBodyIsNeverARequest) {
  const std::string answers = exchange(
      {std::string("POST /a ") + GetParam().head + "\r\n\r\n0\r\n\r\nGET /b HTTP/1.1\r\n\r\n"});
  EXPECT_THAT(answers, StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(answers, EndsWith("chunked\"}"));
}

INSTANTIATE_TEST_SUITE_P(
    Of, HttpFraming,
    testing::Values(
        Framing{"gzip", "HTTP/1.1\r\nTransfer-Encoding: gzip"},
        Framing{"gzip_then_chunked", "HTTP/1.1\r\nTransfer-Encoding: gzip, chunked"},
        Framing{"chunked_then_gzip", "HTTP/1.1\r\nTransfer-Encoding: chunked, gzip"},
        Framing{"gzip_with_length", "HTTP/1.1\r\nTransfer-Encoding: gzip\r\nContent-Length: 5"},
        Framing{"two_fields", "HTTP/1.1\r\nTransfer-Encoding: gzip\r\nTransfer-Encoding: chunked"},
        Framing{"old_version", "HTTP/1.0\r\nTransfer-Encoding: chunked"}));

TEST_F(Http, ABodyOverTheLimitIsRefusedBeforeItIsSent) {
  EXPECT_THAT(exchange({"POST /a HTTP/1.1\r\nContent-Length: 11\r\n\r\n"}),
              StartsWith("HTTP/1.1 413"));
}

TEST_F(Http, AnEndlessChunkExtensionIsRefused) {
  EXPECT_THAT(
      exchange({"POST /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1;", std::string(300, 'x')}),
      StartsWith("HTTP/1.1 431"));
}

TEST_F(Http, WhatIsNotHttpIsRefused) {
  EXPECT_THAT(exchange({"hello\r\n\r\n"}), StartsWith("HTTP/1.1 400"));
}

TEST_F(Http, ARequestThatTricklesIsCutOffThoughItNeverPauses) {
  std::vector<std::string> pieces(150, "x");
  pieces.front() = "GET /";
  pieces.back() = " HTTP/1.1\r\n\r\n";
  EXPECT_THAT(exchange(pieces), StartsWith("HTTP/1.1 408"));
}

TEST_F(Http, AnIdleConnectionIsClosedWithoutAWord) { EXPECT_EQ(exchange({}), ""); }

TEST_F(Http, TheClientGoesOnAfterABugOrAHangUp) {
  const std::vector<HttpResponse> responses = fetch({"/throw", "/silent", "/a?b"});
  EXPECT_EQ(responses.at(0).status, 500);
  EXPECT_EQ(responses.at(1).status, 0);
  EXPECT_EQ(responses.at(2).body, "/a?b=body");
}

TEST_F(Http, TheClientGivesUpWhenItsPatienceEnds) {
  EXPECT_EQ(fetch({"/slow"}, 20ms).at(0).body, "no answer in time");
}

TEST_F(Http, ALineBreakCannotBeSentInAHeader) {
  EXPECT_THROW(fetch({"/a\r\nX-User-Id: ann"}), std::invalid_argument);
}

TEST(Url, IsReadIntoItsPartsAndShownWithoutThePassword) {
  const Url url = Url::parse("amqp://me:p%40ss:@[::1]/shop", {{"amqp", 5672}});
  EXPECT_EQ(url.user + " " + url.password, "me p@ss:");
  EXPECT_EQ(url.text(), "amqp://[::1]:5672/shop");
}

TEST(Url, WhatPeopleLeaveUnescapedIsTakenAsTyped) {
  EXPECT_EQ(Url::parse("redis://:p@#?%@localhost", {{"redis", 6379}}).password, "p@#?%");
  EXPECT_THAT(parse_form("m[k]=5% a+b%2B=&&x"),
              testing::ElementsAre(testing::Pair("m[k]", "5% a b+="), testing::Pair("x", "")));
}

TEST(Url, ThatIsMalformedIsRefused) {
  for (const char* text :
       {"localhost:80", "ftp://localhost", "http://", "http://localhost:0",
        "http://localhost:65536", "http://localhost:99999", "http://localhost:8o",
        "http://local host", "http://localhost?x", "http://127.0.0.1@shop.invalid"}) {
    EXPECT_THROW(Url::parse_http(text), std::invalid_argument) << text;
  }
}

TEST(Url, IsLoopbackOnlyIfItsSpellingProvesIt) {
  for (const char* host : {"localhost", "127.0.0.1", "127.9.8.7", "::1"})
    EXPECT_TRUE(is_loopback_host(host)) << host;
  for (const char* host :
       {"0.0.0.0", "::", "192.0.2.1", "127.0.0.1.invalid", "localhost.invalid", ""}) {
    EXPECT_FALSE(is_loopback_host(host)) << host;
  }
}

}  // namespace
}  // namespace lastseat::impl::live
