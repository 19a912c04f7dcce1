# LLVM_TESTS=~/llvm-project/llvm/test docker compose up --build
services:
  passlens:
    build: .
    ports:
      - 8080:8080
    volumes:
      - data:/data
      - ${LLVM_TESTS:?name a folder of tests}:/corpus:ro
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    restart: unless-stopped

volumes:
  data:
