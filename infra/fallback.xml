<?xml version="1.0" encoding="UTF-8"?>
<Response>
  <!-- Put your front desk's number here. It must not forward to the Twilio number, or the call goes round in circles. -->
  <Say>One moment, please. I'll put you through.</Say>
  <!-- The TwiML Bin fills in the Twilio number as the caller ID, since a withheld one cannot be passed on. -->
  <Dial timeout="30" callerId="{{To}}">+12025550100</Dial>
</Response>
