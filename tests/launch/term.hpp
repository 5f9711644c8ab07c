// The base of the tests' polymorphic objects.
#pragma once

#include <par/shared_ptr.hpp>

namespace sharing {

struct term {
  virtual ~term() = default;
  PAR_FN virtual int at(int x) const = 0;
};
using term_ptr = par::shared_ptr<term>;

/// Its class is known only to other_file.cpp.
term_ptr make_square();

}  // namespace sharing
