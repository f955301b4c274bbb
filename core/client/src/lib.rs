//! Runs replicas of TeaTime islands over QUIC.
