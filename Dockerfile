# Runs the README's two commands: docker build -t par . && docker run --rm par
# For a GPU, pass --build-arg BASE=<an image with nvcc>, and run with --gpus all.
# The project's own checks do not build this image.
ARG BASE=debian:12
FROM $BASE
RUN apt-get update && apt-get install -y --no-install-recommends cmake g++ make
WORKDIR /par
COPY . .
CMD scripts/demo && scripts/test
