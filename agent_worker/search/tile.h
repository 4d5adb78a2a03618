// Tensors as functions from coordinates to scalars. Nothing is computed until one lane is asked for, so the cost
// does not depend on a tensor's size.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "agent_worker/search/scalar.h"

namespace lark::search {

using Shape = std::vector<Term>;
using Index = std::vector<Term>;

class Tile {
 public:
  using Function = std::function<Scalar(const Index&)>;

  // `sources` are the tiles that `function` reads. With no function, every element is unknown.
  explicit Tile(Shape shape = {}, Function function = nullptr, const std::vector<Tile>& sources = {});

  static Tile uniform(Shape shape, const Scalar& value);
  // `base` plus `step`, where a step of a pointer counts elements of `size` bytes. Loops look for these.
  static Tile sum(const Tile& base, const Tile& step, std::int64_t size);

  Scalar at(const Index& index) const;
  const Shape& shape() const;
  bool is_unknown() const;
  bool same_as(const Tile& other) const { return data_ == other.data_; }

  // The same tile, marked as changing with the loop at this depth of nesting.
  Tile varying_in(int loop) const;
  bool varies_in(int loop) const;

  // If this tile is `base` plus steps that do not vary in `loop`: those steps, and their sizes.
  std::optional<std::vector<std::pair<Tile, std::int64_t>>> steps_from(const Tile& base, int loop) const;

 private:
  struct Data;
  std::shared_ptr<Data> data_;
};

Term element_count(const Shape& shape);
// Any coordinates of a shape whose extents are constant.
Index any_index(const Shape& shape);
Index with_coordinate(Index index, std::size_t dim, const Term& coordinate);

Tile reshape(const Tile& tile, const Shape& shape);
// Aligned at the last dimensions.
Tile broadcast(const Tile& tile, const Shape& shape);
Shape broadcast_shape(Shape a, Shape b);
Tile map(const std::vector<Tile>& operands, const std::function<Scalar(const std::vector<Scalar>&)>& function);

// These are written out element by element, so along a long axis they are unknown.
using Combiner = std::function<Scalar(const Scalar&, const Scalar&)>;
Tile reduce(const Tile& tile, std::size_t dim, const Combiner& combine);
Tile scan(const Tile& tile, std::size_t dim, bool reverse, const Combiner& combine);

}  // namespace lark::search
