// Notices speech that was heard before: a looped take, a trailer, a phrase played back.
//
// Two sentences of one voice differ a little by chance. Repeated often enough, that difference
// would pass for a lasting one, so a repeat must not count as further evidence.
#pragma once

#include "voices/pieces.hpp"

namespace femcore::voices {

// Marks the pieces of each phrase that opens as an earlier one did, or lies between two that do.
Mask repeated_pieces(const Pieces& pieces);

}  // namespace femcore::voices
