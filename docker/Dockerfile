# Build the archive first, with `mvn package`. The context is the root of the checkout.
FROM eclipse-temurin:17-jre

ADD connectors/cli/target/berth-*.tar.gz /opt/
RUN mv /opt/berth-* /opt/berth \
    && useradd --system --create-home berth \
    && install -d -o berth /var/lib/berth

ENV PATH=/opt/berth/bin:$PATH
USER berth
VOLUME /var/lib/berth
EXPOSE 8470
ENTRYPOINT ["berth"]
CMD ["--help"]
