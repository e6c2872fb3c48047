<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>default,ml,eng</value></property>
  <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>20</value></property>
  <property><name>yarn.scheduler.capacity.root.ml.capacity</name><value>30</value></property>
  <property><name>yarn.scheduler.capacity.root.eng.capacity</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.eng.queues</name><value>ana,bo</value></property>
  <property><name>yarn.scheduler.capacity.root.eng.ana.capacity</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.eng.bo.capacity</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_submit_applications</name><value> staff</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_administer_queue</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.ml.acl_submit_applications</name><value>cy vision</value></property>
  <property><name>yarn.scheduler.capacity.root.ml.accessible-node-labels</name><value>gpu</value></property>
  <property><name>yarn.scheduler.capacity.root.ml.accessible-node-labels.gpu.capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.ml.default-node-label-expression</name><value>gpu</value></property>
  <property><name>yarn.scheduler.capacity.root.eng.maximum-application-lifetime</name><value>86400</value></property>
  <property><name>yarn.scheduler.capacity.root.eng.bo.default-application-lifetime</name><value>3600</value></property>
  <property><name>yarn.scheduler.capacity.queue-mappings</name><value>g:vision:ml,u:%user:%primary_group.%user</value></property>
  <property><name>yarn.scheduler.capacity.queue-mappings-override.enable</name><value>true</value></property>
</configuration>
