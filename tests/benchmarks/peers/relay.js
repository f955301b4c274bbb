// The least that a WebSocket relay can do: each message goes to everyone, at once.
const { WebSocketServer } = require("ws");

const server = new WebSocketServer({ host: "127.0.0.1", port: 0 }, () =>
  console.log(JSON.stringify(`127.0.0.1:${server.address().port}`)),
);
server.on("connection", (socket) => {
  socket.on("error", () => socket.terminate());
  socket.on("message", (bytes) => server.clients.forEach((client) => client.send(bytes)));
});
