// The parts of a model that the core uses. They never change, so threads may share them.
#pragma once

#include <memory>

#include "dsp/mel.hpp"
#include "scorer/steady.hpp"
#include "screening/network.hpp"
#include "voices/pieces.hpp"

namespace femcore {

struct Model {
  std::shared_ptr<const MelBank> bank;
  std::shared_ptr<const voices::Network> voices;
  // Each of these may be missing. Without screening, everything is taken for speech.
  std::shared_ptr<const SoundNetwork> screening;
  std::shared_ptr<const ResonanceMeter> meter;
  std::shared_ptr<const SteadyMethod> method;
};

}  // namespace femcore
