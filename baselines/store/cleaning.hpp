#pragma once

#include "baselines/store/store.hpp"

namespace bench {

// Masks the files that earlier releases left in a store, and rewrites only those that change. A
// damaged or newer file is left alone. The caller holds the store's lock.
Store::Cleaning clean_store(const Store& store);

}  // namespace bench
