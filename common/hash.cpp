// SHA-256 through OpenSSL.
#include "common/hash.h"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <array>
#include <fstream>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

namespace lark {
namespace {

class Digest {
 public:
  Digest() { check(context_ ? EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) : 0); }

  void add(std::string_view data) { check(EVP_DigestUpdate(context_.get(), data.data(), data.size())); }

  std::string hex() {
    std::array<unsigned char, 32> bytes{};
    check(EVP_DigestFinal_ex(context_.get(), bytes.data(), nullptr));
    return fmt::format("{:02x}", fmt::join(bytes, ""));
  }

 private:
  static void check(int status) {
    if (status != 1) throw std::runtime_error("OpenSSL could not compute a SHA-256");
  }

  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

}  // namespace

std::string sha256(std::string_view data) {
  Digest digest;
  digest.add(data);
  return digest.hex();
}

std::string sha256_of_file(const std::filesystem::path& path) {
  std::ifstream in(path, std::ios::binary);
  std::vector<char> buffer(1 << 18);
  Digest digest;
  while (in) {
    in.read(buffer.data(), std::ssize(buffer));
    digest.add({buffer.data(), static_cast<std::size_t>(in.gcount())});
  }
  if (!in.eof()) throw std::runtime_error("cannot read " + path.string());
  return digest.hex();
}

std::string random_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

}  // namespace lark
