// Everything but the optional parts, which have headers of their own.
#pragma once

#include <par/append_buffer.hpp>
#include <par/array.hpp>
#include <par/array_operations.hpp>
#include <par/assert.hpp>
#include <par/atomic.hpp>
#include <par/borrow.hpp>
#include <par/config.hpp>
#include <par/device.hpp>
#include <par/element.hpp>
#include <par/error.hpp>
#include <par/file.hpp>
#include <par/fn.hpp>
#include <par/for_each.hpp>
#include <par/graph.hpp>
#include <par/intrinsics.hpp>
#include <par/kernel.hpp>
#include <par/memory.hpp>
#include <par/random.hpp>
#include <par/reduce.hpp>
#include <par/space.hpp>
#include <par/stream.hpp>
#include <par/timer.hpp>
#include <par/view.hpp>
