// A video frame resized to a network's input: OpenCV on the CPU, and par with the frame in three places.
#include <cstdint>
#include <memory>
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

struct resize_frame {
  resizer<sample> each;

  PAR_FN void operator()(int frame, int y, int x, par::view<const sample, 4> from, par::view<sample, 4> to) const {
    each(y, x, from.row(frame), to.row(frame));
  }
};

/// The frames lie in one vector, and par makes the pipeline.
template <class Allocator>
void enter_streamed(contest& peers, const char* peer, int frames, const cv::Mat& picture, const cv::Mat& wanted) {
  const auto large = std::make_shared<std::vector<sample, Allocator>>(),
             small = std::make_shared<std::vector<sample, Allocator>>(frames * wanted.total() * 3);
  for (int k = 0; k < frames; ++k) large->insert(large->end(), picture.datastart, picture.dataend);
  const action run = [=] {
    const auto from = par::borrow(std::as_const(*large).data(), par::ndrange(frames, picture.rows, picture.cols, 3));
    const auto to = par::borrow(small->data(), par::ndrange(frames, wanted.rows, wanted.cols, 3));
    const resize_frame body{{1.0 * picture.rows / wanted.rows, 1.0 * picture.cols / wanted.cols}};
    par::for_each(par::ndrange(frames, wanted.rows, wanted.cols * 3), body, par::streamed(from),
                  par::streamed(par::overwrite(to)));
  };
  peers.enter(peer, run, [=](const action& once) {
    std::ranges::fill(*small, 0);
    once();
    const cv::Mat all(frames * wanted.rows, wanted.cols, CV_8UC3, small->data());
    return cv::norm(all, cv::repeat(wanted, frames, 1), cv::NORM_INF) <= 1;
  });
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
  enter_streamed<std::allocator<sample>>(peers, "par, streamed", frames, picture, wanted);
  enter_streamed<par::pinned_allocator<sample>>(peers, "par, streamed and pinned", frames, picture, wanted);
  peers.run();
}

}  // namespace

void suite() {
  one_frame();
  pipeline_of_frames();
}

}  // namespace bench
