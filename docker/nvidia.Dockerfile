# On a desktop, pip's torch brings CUDA with it. On a Jetson, BASE is an image that has JetPack's torch.
ARG BASE=ubuntu:24.04
FROM ${BASE}

# The distribution for the base's Ubuntu: humble for 22.04, jazzy for 24.04.
ARG ROS_DISTRO=jazzy
ARG ROS_APT_SOURCE=1.2.0
ARG DEBIAN_FRONTEND=noninteractive
ENV ROS_DISTRO=${ROS_DISTRO} LANG=C.UTF-8
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility

RUN . /etc/os-release \
    && apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && curl --fail --location --output /tmp/ros.deb \
        "https://github.com/ros-infrastructure/ros-apt-source/releases/download/${ROS_APT_SOURCE}/ros2-apt-source_${ROS_APT_SOURCE}.${VERSION_CODENAME}_all.deb" \
    && dpkg --install /tmp/ros.deb \
    && apt-get update \
    && apt-get install --yes --no-install-recommends \
        build-essential python3-colcon-common-extensions python3-rosdep "ros-${ROS_DISTRO}-ros-base" \
    && rosdep init \
    && rm -rf /tmp/ros.deb /var/lib/apt/lists/*

ENV PLACEWISE_TRUNK_FOLDER=/opt/placewise/trunk
WORKDIR /opt/placewise
RUN --mount=type=bind,target=/checkout,rw PIP_NO_CACHE_DIR=1 /checkout/docker/install.sh
COPY docker/entrypoint.sh /opt/placewise/

# Any user can run the image; caches and logs go to this home.
RUN install -d --mode 1777 /cache
ENV HOME=/cache USER=placewise
WORKDIR /data
STOPSIGNAL SIGINT
ENTRYPOINT ["/opt/placewise/entrypoint.sh"]
CMD ["ros2", "launch", "placewise", "robot.launch.py", "map:=/data/site.map"]
