# In an unpacked release: docker build -t levee -f deploy/docker/Dockerfile .
FROM eclipse-temurin:17-jre

RUN install -d -o 10001 -g 10001 /var/lib/levee
COPY bin/levee /opt/levee/bin/
COPY lib/levee.jar /opt/levee/lib/

# The heap follows the container's limit. Network buffers may take as much again.
ENV PATH=/opt/levee/bin:$PATH \
    LEVEE_STATE_DIR=/var/lib/levee \
    JAVA_OPTS=-XX:MaxRAMPercentage=40
USER 10001:10001
EXPOSE 8087 8088 8098
ENTRYPOINT ["levee"]
CMD ["serve"]
