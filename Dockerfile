FROM python:3.11-slim

COPY . /source
# The home is on the volume, so that a database at ~/markov.db outlives the container.
RUN pip install --no-cache-dir '/source[postgres]' \
    && rm -r /source \
    && useradd --uid 10001 --home-dir /data markov \
    && install -d -o markov -g markov -m 700 /data

USER markov
WORKDIR /data
VOLUME /data
ENV MARKOV_DB=/data/markov.db
# Makes glibc give large arrays back to the system when they are freed.
ENV MALLOC_MMAP_THRESHOLD_=131072

HEALTHCHECK --interval=1m --timeout=30s --start-period=5m CMD ["markov", "health"]
ENTRYPOINT ["markov"]
CMD ["serve"]
