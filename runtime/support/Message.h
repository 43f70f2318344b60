// Messages as bytes. Both ends run the same executable, so plain structs travel
// as they are.
#ifndef SPECC_RUNTIME_SUPPORT_MESSAGE_H
#define SPECC_RUNTIME_SUPPORT_MESSAGE_H

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace specc {

using Bytes = std::vector<char>;

enum class MessageKind : uint8_t {
  // To a slave.
  Begin,  ///< RegionStart
  End,    ///< The slave's view is of no more use.
  Task,   ///< TaskRequest
  Cancel, ///< TaskId: the master wants no more of it.
  Check,  ///< Asks for Progress.
  Stop,   ///< TaskId: it is to return what it has done. The slave answers with Traffic.
  Share,  ///< HostCache::Handle
  Pages,  ///< PageReply, and blocks: the answer to Fetch.
  Quit,
  // From a slave.
  Hello,    ///< SlaveIdentity
  Forecast, ///< TaskPatches: what the task expects to leave behind.
  Progress, ///< TaskPatches: what the task has read so far.
  Result,   ///< TaskResult
  Fetch,    ///< PageRequest, which may also go to another slave.
  Traffic,  ///< Traffic: what it has fetched since it last said.
  Failure,  ///< Text: why there will be no such slave.

  Team, ///< TeamMessage, from one slave to another.

  // Between the master and its companion.
  Roster,  ///< unsigned: how many of a launcher's ranks are its slaves.
  Changed, ///< The addresses of blocks of the master's memory. None: all of it.

  // Between a sub-master and the master, which also passes on its children's
  // Progress and Result. The sub-master's own numbers name the children.
  Idle,     ///< unsigned: how many slaves could take a child.
  Offer,    ///< TaskOffer
  Withdraw, ///< TaskId
  Inquire,  ///< TaskId: asks for the child's Progress.
};

/// In place of a slave's number.
constexpr uint32_t ToMaster = ~0U;

struct Message {
  MessageKind Kind = MessageKind::Quit;
  /// The other end.
  uint32_t Slave = 0;
  Bytes Body;
};

template <typename T>
concept Plain = std::is_trivially_copyable_v<T>;

template <typename T>
concept PlainSequence = !Plain<T> && requires(T Items) { Items.resize(0); };

/// Takes plain values, sequences of them, and structs with a `fields` method.
class Encoder {
public:
  explicit Encoder(Bytes &Output) : Output(Output) {}

  template <typename... Ts> void operator()(const Ts &...Values) { (put(Values), ...); }
  void raw(const void *Data, size_t Size) {
    const char *First = static_cast<const char *>(Data);
    Output.insert(Output.end(), First, First + Size);
  }

private:
  template <typename T> void put(const T &Value) {
    if constexpr (Plain<T>) {
      raw(static_cast<const void *>(&Value), sizeof Value);
    } else if constexpr (PlainSequence<T>) {
      put(Value.size());
      raw(Value.data(), Value.size() * sizeof *Value.data());
    } else {
      T::fields(Value, *this);
    }
  }

  Bytes &Output;
};

class Decoder {
public:
  explicit Decoder(std::span<const char> Input) : Rest(Input) {}

  template <typename... Ts> void operator()(Ts &...Values) { (get(Values), ...); }
  std::span<const char> raw(size_t Size) {
    std::span<const char> Taken = Rest.first(Size);
    Rest = Rest.subspan(Size);
    return Taken;
  }
  bool done() const { return Rest.empty(); }

private:
  template <typename T> void get(T &Value) {
    if constexpr (Plain<T>) {
      std::memcpy(static_cast<void *>(&Value), raw(sizeof Value).data(), sizeof Value);
    } else if constexpr (PlainSequence<T>) {
      size_t Count = 0;
      get(Count);
      Value.resize(Count);
      if (size_t Size = Count * sizeof *Value.data())
        std::memcpy(Value.data(), raw(Size).data(), Size);
    } else {
      T::fields(Value, *this);
    }
  }

  std::span<const char> Rest;
};

template <typename T> Message encode(MessageKind Kind, const T &Value) {
  Message Result{Kind, 0, {}};
  Encoder{Result.Body}(Value);
  return Result;
}

template <typename T> T decode(const Message &Received) {
  T Value{};
  Decoder{Received.Body}(Value);
  return Value;
}

} // namespace specc

#endif
