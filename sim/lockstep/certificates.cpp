#include "sim/lockstep/certificates.hpp"

#include <array>
#include <fstream>
#include <stdexcept>

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "sim/kernel/assertion.hpp"

namespace lastseat::sim::lockstep {
namespace {

struct Certified {
  std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> key{EVP_EC_gen("P-256"), EVP_PKEY_free};
  std::unique_ptr<X509, void (*)(X509*)> certificate{X509_new(), X509_free};
};

// With no `issuer` it is an authority's.
Certified certify(const char* name, const Certified* issuer) {
  Certified made;
  X509* const own = made.certificate.get();
  const Certified& signer = issuer != nullptr ? *issuer : made;
  X509_set_version(own, X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(own), issuer != nullptr ? 2 : 1);
  // The virtual clock is years from the real one.
  ASN1_TIME_set_string_X509(X509_getm_notBefore(own), "20000101000000Z");
  ASN1_TIME_set_string_X509(X509_getm_notAfter(own), "20990101000000Z");
  X509_NAME_add_entry_by_txt(X509_get_subject_name(own), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(name), -1, -1, 0);
  X509_set_issuer_name(own, X509_get_subject_name(signer.certificate.get()));
  X509_set_pubkey(own, made.key.get());
  X509V3_CTX context{};
  X509V3_set_ctx(&context, signer.certificate.get(), own, nullptr, nullptr, 0);
  const auto extend = [&](int id, const std::string& value) {
    X509_EXTENSION* const extension = X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str());
    X509_add_ext(own, extension, -1);
    X509_EXTENSION_free(extension);
  };
  extend(NID_subject_key_identifier, "hash");
  extend(NID_basic_constraints, issuer != nullptr ? "critical,CA:FALSE" : "critical,CA:TRUE");
  extend(NID_key_usage, issuer != nullptr ? "critical,digitalSignature" : "critical,keyCertSign");
  if (issuer != nullptr) {
    extend(NID_authority_key_identifier, "keyid");
    extend(NID_ext_key_usage, "serverAuth");
    extend(NID_subject_alt_name, fmt::format("DNS:{}", name));
  }
  LASTSEAT_ASSERT(X509_sign(own, signer.key.get(), EVP_sha256()) > 0);
  return made;
}

// A JKS file with one trusted certificate. Java checks its digest only if given a password.
std::string key_store_with(X509* certificate) {
  using namespace std::string_literals;
  std::string der(i2d_X509(certificate, nullptr), '\0');
  auto* end = reinterpret_cast<unsigned char*>(der.data());
  i2d_X509(certificate, &end);
  const std::string size = {0, 0, static_cast<char>(der.size() >> 8),
                            static_cast<char>(der.size())};
  const std::string date(8, '\0');
  const std::string digest(20, '\0');
  return "\xfe\xed\xfe\xed\0\0\0\2\0\0\0\1\0\0\0\2\0\2ca"s + date + "\0\5X.509"s + size + der +
         digest;
}

}  // namespace

Certificates::Certificates(const std::filesystem::path& folder)
    : pem(folder / "authority.pem"),
      key_store(folder / "authority.jks"),
      server(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  const Certified authority = certify("lastseat's authority for one run", nullptr);
  const Certified provider = certify(provider_host, &authority);
  SSL_CTX_use_certificate(server.get(), provider.certificate.get());
  SSL_CTX_use_PrivateKey(server.get(), provider.key.get());
  // A resumed session would make a warm service's handshakes differ from a fresh one's.
  SSL_CTX_set_num_tickets(server.get(), 0);
  SSL_CTX_set_options(server.get(), SSL_OP_NO_TICKET);
  SSL_CTX_set_session_cache_mode(server.get(), SSL_SESS_CACHE_OFF);
  const std::unique_ptr<BIO, int (*)(BIO*)> file(BIO_new_file(pem.c_str(), "w"), BIO_free);
  PEM_write_bio_X509(file.get(), authority.certificate.get());
  std::ofstream(key_store, std::ios::binary) << key_store_with(authority.certificate.get());
}

TlsSession::TlsSession(const Certificates& certificates)
    : ssl_(SSL_new(certificates.server.get()), SSL_free) {
  SSL_set_bio(ssl_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  SSL_set_accept_state(ssl_.get());
}

std::string TlsSession::decrypt(std::string_view received) {
  BIO_write(SSL_get_rbio(ssl_.get()), received.data(), static_cast<int>(received.size()));
  std::string plain;
  std::array<char, 4096> buffer{};
  ERR_clear_error();
  int size = 0;
  while ((size = SSL_read(ssl_.get(), buffer.data(), buffer.size())) > 0)
    plain.append(buffer.data(), size);
  if (SSL_get_error(ssl_.get(), size) != SSL_ERROR_SSL) return plain;
  const char* const reason = ERR_reason_error_string(ERR_get_error());
  throw std::invalid_argument(fmt::format(
      "TLS that fails ({}). Have it trust the file in $SSL_CERT_FILE, or call $PROVIDER_URL",
      reason != nullptr ? reason : "for no known reason"));
}

std::string TlsSession::encrypt(std::string_view plain) {
  if (!plain.empty()) SSL_write(ssl_.get(), plain.data(), static_cast<int>(plain.size()));
  BIO* const output = SSL_get_wbio(ssl_.get());
  std::string bytes(BIO_ctrl_pending(output), '\0');
  BIO_read(output, bytes.data(), static_cast<int>(bytes.size()));
  return bytes;
}

}  // namespace lastseat::sim::lockstep
