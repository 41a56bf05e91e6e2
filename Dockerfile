FROM debian:bookworm-slim AS base
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3 tini \
    && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/venv/bin:$PATH NUISANCE_LAB_STAN=/opt/stan

FROM base AS build
# For a network that inspects TLS: the path of its CA bundle, mounted into the build.
ARG PIP_CERT
ARG SSL_CERT_FILE
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates python3-venv
COPY requirements.txt /source/
RUN python3 -m venv /opt/venv && pip install --no-cache-dir -r /source/requirements.txt
COPY . /source
# The compiled program needs only three of the toolchain's libraries, at the paths it was linked against.
RUN pip install --no-cache-dir --no-deps /source \
    && nuisance-lab install-stan \
    && mkdir -p /runtime/env/lib \
    && cp -a /opt/stan/programs /runtime/ \
    && cd /opt/stan/env/lib && cp -a libtbb.so* libstdc++.so* libgcc_s.so* /runtime/env/lib/ \
    && chmod -R a+rX /runtime \
    && pip uninstall -y py-rattler pip

FROM base
COPY --from=build /opt/venv /opt/venv
COPY --from=build /runtime /opt/stan
# Any user id can write to /data.
RUN useradd --uid 10001 --no-create-home lab && install -d -m 1777 /data && install -d /lessons
ENV HOME=/tmp NUISANCE_LAB_HOME=/data NUISANCE_LAB_CONTAINER=1 STREAMLIT_SERVER_HEADLESS=true
# Lesson files that are mounted here are served.
ENV NUISANCE_LAB_LESSONS=/lessons
USER 10001
VOLUME /data
EXPOSE 8501
HEALTHCHECK --interval=20s --timeout=10s --start-period=60s \
    CMD ["python3", "-m", "simcore.cli.health"]
ENTRYPOINT ["tini", "--", "nuisance-lab"]
# Any argument to `docker run` replaces these. NUISANCE_LAB_CONTAINER is what makes the default address 0.0.0.0.
CMD ["--port", "8501"]
