#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "networks/graph.hpp"

namespace bench {

struct NetworkOptions {
  int64_t batch = 1;
  // Tokens per sample.
  int64_t sequence = 128;
  // The fraction of sparse data that is not zero.
  double density = 0.01;
  // The side of an image in pixels, in place of the one in the network's paper.
  std::optional<int64_t> image{};

  Shape images(int64_t usual = 224) const {
    return {batch, 3, image.value_or(usual), image.value_or(usual)};
  }
};

struct NetworkEntry {
  std::string name;
  std::string summary;
  std::function<Graph(const NetworkOptions&)> build;
  // The option beside the batch that it heeds, if any.
  std::string varies_with{};
  int64_t default_batch = 1;
};

Graph make_alexnet(const NetworkOptions& options);
Graph make_bert_base(const NetworkOptions& options);
Graph make_mobilenet_v2(const NetworkOptions& options);
Graph make_resnet18(const NetworkOptions& options);
Graph make_resnet50(const NetworkOptions& options);
Graph make_sparse_fallback(const NetworkOptions& options);
Graph make_sparse_linear(const NetworkOptions& options);
Graph make_squeezenet1_1(const NetworkOptions& options);
Graph make_vgg16(const NetworkOptions& options);
Graph make_llama_decode(const NetworkOptions& options);
Graph make_llama_prefill(const NetworkOptions& options);
Graph make_lstm(const NetworkOptions& options);
Graph make_unet(const NetworkOptions& options);
Graph make_vit_small(const NetworkOptions& options);
Graph make_lenet(const NetworkOptions& options);
Graph make_resnet50_v2(const NetworkOptions& options);

// From one of benchdnn's descriptors, which is also the layer's name. A `batch` of 0 keeps its own.
Graph make_single_layer(const std::string& descriptor, int64_t batch);

std::vector<NetworkEntry> built_in_networks();

}  // namespace bench
