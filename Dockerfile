FROM python:3.11-slim

COPY . /source
RUN python3 -m venv /opt/morelike
# The wheels of heic and video hold GPL code. Leave them out to pass on an image with none.
ARG EXTRAS=cluster,heic,postgres,raw,video
RUN /opt/morelike/bin/pip install --no-cache-dir --constraint /source/requirements.lock "/source[$EXTRAS]"
# A new volume takes the owner of the folder that it is mounted on.
RUN useradd --uid 1000 --create-home morelike && install -d -o morelike /data /models

USER morelike
ENV PATH=/opt/morelike/bin:$PATH
ENV MORELIKE_DATA_DIR=/data
ENV MORELIKE_CACHE_DIR=/models/converted
ENV HF_HOME=/models/downloaded
EXPOSE 8000
CMD ["morelike", "serve", "--host", "0.0.0.0", "--no-browser"]
