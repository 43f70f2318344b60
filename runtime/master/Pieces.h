// The runs of iterations that are in flight, and the inputs predicted for each.
#ifndef SPECC_RUNTIME_MASTER_PIECES_H
#define SPECC_RUNTIME_MASTER_PIECES_H

#include "scheduling/Strategy.h"
#include "transport/Protocol.h"

#include <deque>

namespace specc {

struct Piece {
  /// How many iterations of the region precede it.
  uint64_t First = 0;
  uint64_t Count = 0;
  /// Of its latest attempt.
  TaskRequest Request;
  unsigned Slave = 0;
  Seconds IssuedAt = 0;
  Seconds DueAt = 0;
  Seconds FinishedAt = 0;
  std::vector<Address> Watched;
  std::vector<std::pair<Address, Guess>> Guesses;
  /// Its inputs that are not what memory held.
  std::vector<Patch> Predicted;
  bool Speculative = false;
  /// It has had a second chance, after a conflict that no guess explains.
  bool Retried = false;
  /// It is a head, and needs its tail.
  bool Split = false;
  std::optional<TaskResult> Result;
  /// What it and the pieces before it are expected to leave behind.
  std::optional<std::vector<Patch>> Forecast;

  /// While its tail runs: the head's result and arena.
  std::optional<TaskResult> Head;
  Extent HeadArena;
  Address LogSlot = 0;
};

/// Lays `Written` over the forecast of the piece before, less what has been committed since.
void noteForecast(std::deque<Piece> &Pieces, size_t Index, std::span<const Patch> Written);

/// What a piece that starts `Distance` iterations on should start from, where that is not what
/// memory now holds, and counters aside. Nothing if it must wait for the `Previous` one.
std::optional<std::vector<Patch>>
predictInputs(const Piece *Previous, uint64_t Distance, Strategy &Learnt, Predictors Enabled,
              std::vector<std::pair<Address, Guess>> *Guesses = nullptr);

} // namespace specc

#endif
