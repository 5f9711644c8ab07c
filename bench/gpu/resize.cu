// A video frame resized to a network's input: OpenCV on the CPU, and par with the frame in three places.
#include <cstdint>
#include <opencv2/imgproc.hpp>
#include <par/opencv.hpp>
#include <vector>

#include "../../examples/photo/resize.hpp"
#include "harness/contest.hpp"

namespace bench {
namespace {

using sample = std::uint8_t;

void one_frame() {
  const std::string work = "resize 1080p to 300x300";
  if (!is_wanted(work)) return;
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

/// A decoder's frames in host memory, each with its own stream. The host takes a result two frames after it sent the
/// frame.
void pipeline_of_frames() {
  const std::string work = "resize 12 frames";
  if (!is_wanted(work)) return;
  constexpr int frames = 12, lag = 2;
  struct frame {
    par::array<sample, 3> large, small;
    par::stream stream{};
  };
  cv::Mat picture(1080, 1920, CV_8UC3), wanted;
  cv::randu(picture, 0, 256);
  cv::resize(picture, wanted, {300, 300});

  contest peers(work, frames, 0, par::synchronize);
  const auto enter = [&](const char* peer, par::memory kind, const auto& run) {
    std::vector<frame> all;
    for (int k = 0; k < frames; ++k) {
      all.push_back({par::array<sample, 3>(1080, 1920, 3, kind), par::array<sample, 3>(300, 300, 3, kind)});
      picture.copyTo(par::to_mat(all.back().large));
    }
    peers.enter(
        peer, [=] { run(all); },
        [&wanted, all](const action& once) {
          for (const frame& each : all) par::to_mat(each.small).setTo(0);
          once();
          return std::ranges::all_of(
              all, [&](const frame& each) { return cv::norm(par::to_mat(each.small), wanted, cv::NORM_INF) <= 1; });
        });
  };
  const auto with_opencv = [](const std::vector<frame>& all) {
    for (const frame& each : all) cv::resize(par::to_mat(each.large), par::to_mat(each.small), {300, 300});
  };
  const auto with_par = [](const std::vector<frame>& all) {
    for (int k = 0; k < frames + lag; ++k) {
      if (k >= lag) (void)par::to_mat(all[k - lag].small);
      if (k >= frames) continue;
      // Where a decoder would write, so each frame crosses the link again.
      (void)par::to_mat(all[k].large);
      const auto guard = par::use(all[k].stream);
      resize<sample>(all[k].large, all[k].small);
    }
  };
  enter("OpenCV, CPU", par::memory::mirrored, with_opencv);
  enter("par, with copies", par::memory::mirrored, with_par);
  enter("par, mapped", par::memory::mapped, with_par);
  peers.run();
}

}  // namespace

void suite() {
  one_frame();
  pipeline_of_frames();
}

}  // namespace bench
