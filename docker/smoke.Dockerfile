# The emulators' image with a client and its flow added. hmz needs Python 3.12 or later.
ARG EMULATORS=agent-emulators
FROM ${EMULATORS}
USER 0
COPY locks/clients/requirements.txt /tmp/pins.txt
RUN python3 -m venv /opt/hmz \
    && /opt/hmz/bin/pip install --quiet --no-cache-dir --constraint /tmp/pins.txt hmz \
    && ln -s /opt/hmz/bin/hmz /usr/local/bin/hmz
COPY fixtures/review /opt/review
USER 1000
CMD ["/opt/review/demo"]
