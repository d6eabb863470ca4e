// matrix-bot-sdk's bot as its documentation shows it. It stores nothing and cannot encrypt.
import { AutojoinRoomsMixin, LogLevel, LogService, MatrixClient } from "matrix-bot-sdk";

const { homeserver, accessToken, userId } = JSON.parse(process.argv[2]);

LogService.setLevel(LogLevel.WARN);
const client = new MatrixClient(homeserver, accessToken);
AutojoinRoomsMixin.setupOnClient(client);
client.on("room.message", (room, { sender, content }) => {
  if (sender !== userId) void client.sendNotice(room, content.body);
});
await client.start();
console.log("ready");
