ARG ROS_DISTRO=jazzy
FROM ros:${ROS_DISTRO}-ros-base

# An index with torch's CPU builds. Without one, pip installs the much larger CUDA build.
ARG PIP_EXTRA_INDEX_URL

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
