"""A home router's UPnP, for a network namespace: router.py OWN-ADDRESS PUBLIC-ADDRESS.

It forwards with nft, has port 4747 taken already, and prints each mapping that it makes or removes.
"""

import json
import re
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

OWN, PUBLIC = sys.argv[1:]
SERVICE = "urn:schemas-upnp-org:service:WANIPConnection:1"
MAPPING = ["RemoteHost", "ExternalPort", "Protocol"]
ACTIONS = {
    "AddPortMapping": [*MAPPING, "InternalPort", "InternalClient", "Enabled", "PortMappingDescription", "LeaseDuration"],
    "DeletePortMapping": MAPPING,
}


def action(name, fields):
    arguments = "".join(f"<argument><name>New{it}</name><direction>in</direction></argument>" for it in fields)
    return f"<action><name>{name}</name><argumentList>{arguments}</argumentList></action>"


PAGES = {
    "/root": f"<root><device><serviceList><service><serviceType>{SERVICE}</serviceType><controlURL>/control</controlURL>"
    "<SCPDURL>/actions</SCPDURL></service></serviceList></device></root>",
    "/actions": f"<scpd><actionList>{''.join(action(*it) for it in ACTIONS.items())}</actionList></scpd>",
}


class Router(BaseHTTPRequestHandler):
    def answer(self, status, text):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())

    def soap(self, status, body):
        self.answer(status, f'<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>{body}</s:Body></s:Envelope>')

    def do_GET(self):
        self.answer(200, PAGES[self.path])

    def do_POST(self):
        name = self.headers["SOAPAction"].strip('"').split("#")[1]
        asked = dict(re.findall(r"<New(\w+)>([^<]*)", self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if asked.get("ExternalPort") == "4747":
            error = "<errorCode>718</errorCode><errorDescription>ConflictInMappingEntry</errorDescription>"
            return self.soap(500, f"<s:Fault><detail><UPnPError>{error}</UPnPError></detail></s:Fault>")
        if name == "AddPortMapping":
            rule = "{Protocol} dport {ExternalPort} dnat to {InternalClient}:{InternalPort}".format(**asked).lower()
            subprocess.run(["nft", f"table ip nat {{ chain in {{ type nat hook prerouting priority -100; {rule}; }}; }}"], check=True)
        if name in ACTIONS:
            print(json.dumps({"action": name, **asked}), flush=True)
        self.soap(200, f'<u:{name}Response xmlns:u="{SERVICE}"><NewExternalIPAddress>{PUBLIC}</NewExternalIPAddress></u:{name}Response>')


threading.Thread(target=HTTPServer((OWN, 5000), Router).serve_forever, daemon=True).start()
search = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
search.bind(("", 1900))
search.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, socket.inet_aton("239.255.255.250") + socket.inet_aton(OWN))
print("{}", flush=True)
while True:
    _, asker = search.recvfrom(1500)
    print("Searched for", file=sys.stderr, flush=True)
    search.sendto(f"HTTP/1.1 200 OK\r\nST: {SERVICE}\r\nLOCATION: http://{OWN}:5000/root\r\n\r\n".encode(), asker)
