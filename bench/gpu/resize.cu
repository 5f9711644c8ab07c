// A video frame resized to a network's input: OpenCV on the CPU, and par with the frame in three places.
#include <cstdint>
#include <opencv2/imgproc.hpp>
#include <par/opencv.hpp>

#include "../../examples/photo/resize.hpp"
#include "harness/contest.hpp"

void bench::suite() {
  const std::string work = "resize 1080p to 300x300";
  if (!is_wanted(work)) return;
  using sample = std::uint8_t;
  const cv::Size size(300, 300);
  cv::Mat frame(1080, 1920, CV_8UC3), wanted, small(size, CV_8UC3);
  cv::randu(frame, 0, 256);
  cv::resize(frame, wanted, size);

  const auto check = [&](const std::function<cv::Mat()>& result) -> checker {
    return [&wanted, result](const action& run) {
      result().setTo(0);
      run();
      return cv::norm(result(), wanted, cv::NORM_INF) <= 1;
    };
  };
  const checker check_small = check([&] { return small; });

  contest peers(work, static_cast<std::int64_t>(frame.total()), 0, par::synchronize);
  peers.enter("OpenCV, CPU", [&] { cv::resize(frame, small, size); }, check_small);
  peers.enter(
      "par, with copies", [&] { resize(par::from_mat<const sample, 3>(frame), par::from_mat<sample, 3>(small)); },
      check_small);

  for (const par::memory kind : {par::memory::mapped, par::memory::mirrored}) {
    const par::array<sample, 3> from(frame.rows, frame.cols, 3, kind), to(size.height, size.width, 3, kind);
    frame.copyTo(par::to_mat(from));
    const action resident = [=] { resize<sample>(from, to); };
    const checker check_array = check([=] { return par::to_mat(to); });
    if (kind == par::memory::mirrored) {
      peers.enter("par, resident", resident, check_array);
      peers.enter("par, resident, waiting", [=] { resident(), par::synchronize(); }, check_array);
    } else {
      // The host has each frame's result before the next, as it has with OpenCV and with copies.
      peers.enter("par, mapped", [=] { resident(), to.flush(); }, check_array);
    }
  }
  peers.run();
}
