#include "platform/Channel.h"

#include <algorithm>
#include <dirent.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>
#include <utility>

namespace specc {

Channel::Channel(int Socket) : Socket(Socket) {
  int Size = 4 << 20; // The kernel lowers it to what it allows.
  setsockopt(Socket, SOL_SOCKET, SO_SNDBUF, &Size, sizeof Size);
}

void Channel::send(Message Outgoing) {
  if (closed())
    return;
  Queue.push_back(std::move(Outgoing));
  flush();
}

void Channel::flush() {
  while (!Queue.empty()) {
    Message &Next = Queue.front();
    Header Head{Next.Kind, Next.Slave, Next.Body.size()};
    size_t HeadSent = std::min(Sent, sizeof Head);
    size_t BodySent = Sent - HeadSent;
    iovec Parts[] = {{reinterpret_cast<char *>(&Head) + HeadSent, sizeof Head - HeadSent},
                     {Next.Body.data() + BodySent, Next.Body.size() - BodySent}};
    msghdr Call{};
    Call.msg_iov = Parts;
    Call.msg_iovlen = 2;
    ssize_t Count = sendmsg(Socket, &Call, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (Count < 0) {
      // What the peer said before it left can still be received.
      if (errno != EAGAIN && errno != EINTR)
        Queue.clear();
      return;
    }
    Sent += Count;
    if (Sent == sizeof Head + Next.Body.size()) {
      Queue.pop_front();
      Sent = 0;
    }
  }
}

bool Channel::fill(char *Target, size_t Size, size_t &Filled) {
  while (Filled < Size) {
    ssize_t Count = recv(Socket, Target + Filled, Size - Filled, MSG_DONTWAIT);
    if (Count <= 0) {
      if (Count == 0 || (errno != EAGAIN && errno != EINTR))
        close();
      return false;
    }
    Filled += Count;
  }
  return true;
}

std::optional<Message> Channel::receive() {
  if (closed() ||
      !fill(reinterpret_cast<char *>(&IncomingHeader), sizeof IncomingHeader, HeaderFilled))
    return std::nullopt;
  IncomingBody.resize(IncomingHeader.Size);
  if (!fill(IncomingBody.data(), IncomingBody.size(), BodyFilled))
    return std::nullopt;
  HeaderFilled = BodyFilled = 0;
  return Message{IncomingHeader.Kind, IncomingHeader.Slave, std::exchange(IncomingBody, {})};
}

void Channel::awaitSent() {
  while (!flushed()) {
    pollfd Room{Socket, POLLOUT, 0};
    poll(&Room, 1, -1);
    flush();
  }
}

void Channel::awaitArrival() const {
  char First = 0;
  recv(Socket, &First, 1, MSG_PEEK);
}

void Channel::interruptOnArrival() const {
  fcntl(Socket, F_SETOWN, getpid());
  fcntl(Socket, F_SETFL, O_ASYNC);
}

void Channel::close() {
  if (!closed())
    ::close(std::exchange(Socket, -1));
  Queue.clear();
}

pollfd Channel::interest() const {
  return {Socket, short(flushed() ? POLLIN : POLLIN | POLLOUT), 0};
}

std::vector<int> openDescriptors() {
  std::vector<int> All;
  DIR *Folder = opendir("/proc/self/fd");
  if (!Folder)
    return All;
  while (const dirent *Entry = readdir(Folder))
    if (Entry->d_name[0] != '.')
      All.push_back(int(std::strtol(Entry->d_name, nullptr, 10)));
  closedir(Folder);
  return All;
}

void waitFor(std::span<pollfd> Interests, Seconds Limit) {
  auto Nanoseconds = long(std::max(Limit, 0.0) * 1e9);
  timespec Time{Nanoseconds / 1000000000, Nanoseconds % 1000000000};
  ppoll(Interests.data(), Interests.size(), &Time, nullptr);
}

} // namespace specc
