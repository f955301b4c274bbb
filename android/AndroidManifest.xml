<?xml version="1.0" encoding="utf-8"?>
<!-- Debian's aapt2 knows Android 10's attributes only. `android/build` adds the version. -->
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="org.tulgey.app">
  <uses-sdk android:minSdkVersion="29" android:targetSdkVersion="32" />

  <uses-permission android:name="android.permission.INTERNET" />
  <uses-permission android:name="android.permission.ACCESS_NETWORK_STATE" />
  <uses-permission android:name="android.permission.ACCESS_WIFI_STATE" />
  <uses-permission android:name="android.permission.CHANGE_WIFI_MULTICAST_STATE" />
  <uses-permission android:name="android.permission.RECORD_AUDIO" />
  <uses-permission android:name="android.permission.HAND_TRACKING" />
  <uses-permission android:name="com.oculus.permission.HAND_TRACKING" />
  <uses-permission android:name="org.khronos.openxr.permission.OPENXR" />
  <uses-permission android:name="org.khronos.openxr.permission.OPENXR_SYSTEM" />

  <!-- All optional, so that one APK suits every vendor. -->
  <uses-feature android:name="android.hardware.vr.headtracking" android:version="1" android:required="false" />
  <uses-feature android:name="android.software.xr.api.openxr" android:required="false" />
  <uses-feature android:name="android.hardware.xr.input.hand_tracking" android:required="false" />
  <uses-feature android:name="android.hardware.xr.input.controller" android:required="false" />
  <uses-feature android:name="android.hardware.microphone" android:required="false" />
  <uses-feature android:name="oculus.software.handtracking" android:required="false" />
  <uses-feature android:name="com.oculus.feature.PASSTHROUGH" android:required="false" />

  <!-- How the OpenXR loader finds the runtime. -->
  <queries>
    <intent><action android:name="org.khronos.openxr.OpenXRRuntimeService" /></intent>
    <intent><action android:name="org.khronos.openxr.OpenXRApiLayerService" /></intent>
    <provider android:authorities="org.khronos.openxr.runtime_broker;org.khronos.openxr.system_runtime_broker" />
  </queries>

  <!-- A backup would copy the device's key to another device. -->
  <application android:label="Tulgey" android:icon="@mipmap/icon" android:hasCode="false"
      android:extractNativeLibs="true" android:allowBackup="false">
    <uses-native-library android:name="libopenxr.google.so" android:required="false" />
    <meta-data android:name="com.oculus.supportedDevices" android:value="quest2|questpro|quest3|quest3s" />
    <meta-data android:name="com.oculus.vr.focusaware" android:value="true" />
    <meta-data android:name="pvr.app.type" android:value="vr" />
    <meta-data android:name="pvr.sdk.version" android:value="OpenXR" />
    <meta-data android:name="handtracking" android:value="1" />

    <activity android:name="android.app.NativeActivity" android:exported="true"
        android:launchMode="singleTask" android:relinquishTaskIdentity="true"
        android:screenOrientation="landscape" android:resizeableActivity="false"
        android:theme="@android:style/Theme.Black.NoTitleBar.Fullscreen"
        android:configChanges="density|fontScale|keyboard|keyboardHidden|layoutDirection|locale|navigation|orientation|screenLayout|screenSize|smallestScreenSize|uiMode">
      <meta-data android:name="android.app.lib_name" android:value="tulgey_android" />
      <property android:name="android.window.PROPERTY_XR_ACTIVITY_START_MODE"
          android:value="XR_ACTIVITY_START_MODE_FULL_SPACE_UNMANAGED" />
      <intent-filter>
        <action android:name="android.intent.action.MAIN" />
        <category android:name="android.intent.category.LAUNCHER" />
        <category android:name="org.khronos.openxr.intent.category.IMMERSIVE_HMD" />
        <category android:name="com.oculus.intent.category.VR" />
      </intent-filter>
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <category android:name="org.khronos.openxr.intent.category.IMMERSIVE_HMD" />
        <category android:name="com.oculus.intent.category.VR" />
        <data android:scheme="tulgey" />
      </intent-filter>
    </activity>
  </application>
</manifest>
