# The emulators on PATH, for a user who is not root. BASE needs python3 (3.11 or later) with its venv module.
ARG BASE=python:3.13-slim

FROM ${BASE} AS build
COPY pyproject.toml README.md LICENSE locks/dev.txt /src/
COPY emulators /src/emulators
RUN python3 -m venv /tmp/pip \
    && python3 -m venv --without-pip /opt/agentemu \
    && /tmp/pip/bin/pip --python /opt/agentemu/bin/python install --quiet --constraint /src/dev.txt /src \
    && /opt/agentemu/bin/agentemu install /opt/agentemu/clis \
    && ln -s ../bin/agentemu /opt/agentemu/clis/agentemu

FROM ${BASE}
COPY --from=build /opt/agentemu /opt/agentemu
RUN useradd --create-home --uid 1000 agent
ENV PATH=/opt/agentemu/clis:/usr/local/bin:/usr/bin:/bin HOME=/home/agent
USER 1000
WORKDIR /home/agent
CMD ["agentemu", "--help"]
