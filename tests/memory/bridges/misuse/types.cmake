par_misuse_tests(OpenCV::imgproc dlpack::dlpack)
